package gemini_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/model/gemini"
	"github.com/trialbox/trialbox/internal/trajectory"
)

const stop = `{"candidates":[{"finishReason":"STOP"}]}`

func events(chunks ...string) string {
	return "data: " + strings.Join(chunks, "\r\n\r\ndata: ") + "\r\n\r\n"
}

func read(stream string) (model.Reading, error) {
	return gemini.Dialect{}.Read(strings.NewReader(stream), true)
}

func parts(list string) string { return `{"candidates":[{"content":{"parts":[` + list + `]}}]}` }

func TestPartsKeepTheirSignatures(t *testing.T) {
	chunks := []string{
		parts(`{"text":"h","thought":true}`), parts(`{"text":"m","thought":true},{"text":"a"}`), parts(`{"text":"b"},{"text":""}`),
		parts(`{"functionCall":{"name":"f","args":{"z":9007199254740993,"a":1}},"thoughtSignature":"a+/="}`), parts(`{"text":"c"}`),
		parts(`{"functionCall":{"name":"g"}},{"functionCall":{"args":[1],"id":"i","name":"h"}}`),
		`{"candidates":[{"index":1,"content":{"parts":[{"text":"another candidate"}]}}]}`,
		parts(`{"text":"","thoughtSignature":"b"}`), stop,
	}
	want := model.Reading{
		Text: "abc", Reasoning: "hm", Finish: trajectory.FinishComplete, RawFinish: "STOP",
		Requests: []trajectory.ToolRequest{
			{Name: "f", Arguments: `{"z":9007199254740993,"a":1}`}, {Name: "g", Arguments: "{}"}, {ID: "i", Name: "h", Arguments: "[1]"},
		},
		Turn: []byte(`{"parts":[{"text":"hm","thought":true},{"text":"ab"},` +
			`{"functionCall":{"name":"f","args":{"z":9007199254740993,"a":1}},"thoughtSignature":"a+/="},{"text":"c"},` +
			`{"functionCall":{"name":"g"}},{"functionCall":{"args":{},"id":"i","name":"h"}},{"text":"","thoughtSignature":"b"}],"role":"model"}`),
	}
	for stream, body := range map[bool]string{true: events(chunks...), false: "[" + strings.Join(chunks, ",\r\n") + "]\n"} {
		reading, err := gemini.Dialect{}.Read(strings.NewReader(body), stream)
		if diff := cmp.Diff(want, reading); err != nil || diff != "" {
			t.Errorf("stream=%t: %v (-want +got):\n%s", stream, err, diff)
		}
	}
}

func TestUsage(t *testing.T) {
	const (
		running = `{"usageMetadata":{"promptTokenCount":9,"candidatesTokenCount":1}}`
		usage   = `"usageMetadata":{"promptTokenCount":9,"cachedContentTokenCount":4,"toolUsePromptTokenCount":1,"candidatesTokenCount":2,"thoughtsTokenCount":3}`
	)
	all := trajectory.Usage{Fresh: 6, CacheRead: 4, Output: 5, Reasoning: 3}
	for name, tt := range map[string]struct {
		stream string
		want   trajectory.Usage
		final  bool
	}{
		"on the finishing chunk":        {events(running, running, `{"candidates":[{"finishReason":"STOP"}],`+usage+`}`), all, true},
		"in a chunk with no candidates": {events(stop, "{"+usage+"}"), all, true},
		"only a running total":          {events(running, stop), trajectory.Usage{Fresh: 9, Output: 1}, false},
		"none":                          {events(stop), trajectory.Usage{}, false},
	} {
		reading, err := read(tt.stream)
		if m := reading.Meter; err != nil || m.Usage != tt.want || m.Final != tt.final {
			t.Errorf("%s: got %+v, final %t, %v; want %+v, final %t", name, m.Usage, m.Final, err, tt.want, tt.final)
		}
	}
}

func TestBlockedPromptIsARefusal(t *testing.T) {
	reading, err := read(events(`{"promptFeedback":{"blockReason":"OTHER"},"usageMetadata":{"promptTokenCount":9}}`))
	if err != nil || reading.Finish != trajectory.FinishRefused || reading.RawFinish != "OTHER" || !reading.Meter.Final {
		t.Errorf("got %+v, %v", reading, err)
	}
}

func TestErrorsInsideAStream(t *testing.T) {
	start := events(parts(`{"text":"` + strings.Repeat("x", 300_000) + `"}`))
	for end, want := range map[string]model.Problem{
		`{"error":{"code":429}}`:                                                model.Throttled,
		"{\n  \"error\": {\n    \"code\": 400\n  }\n}\n":                        model.Rejected,
		events(`{"error":{"code":503}}`):                                        model.Unavailable,
		events(`{"candidates":[{"finishReason":"MALFORMED_FUNCTION_CALL"}]}`):   model.Unparsable,
		events(`{"candidates":[{"finishReason":"MISSING_THOUGHT_SIGNATURE"}]}`): model.Rejected,
	} {
		for _, stream := range []string{end, start + end} {
			_, err := read(stream)
			if failure, ok := errors.AsType[*model.Failure](err); !ok || (gemini.Dialect{}).Classify(failure) != want {
				t.Errorf("%q in %d bytes: got %v, want %s", end, len(stream), err, want)
			}
		}
	}
}

func TestClassify(t *testing.T) {
	for _, tt := range []struct {
		status int
		fields string
		want   model.Problem
	}{
		{400, `"details":[{"reason":"API_KEY_INVALID"}]`, model.Denied},
		{400, `"status":"INVALID_ARGUMENT"`, model.Rejected},
		{429, `"details":[{"violations":[{"quotaId":"GenerateRequestsPerDayPerProjectPerModel"}]},{"retryDelay":"3s"}]`, model.QuotaSpent},
		{429, `"details":[{"violations":[{"quotaId":"GenerateRequestsPerMinutePerProjectPerModel"}]}]`, model.Throttled},
		{429, `"message":"Your prepayment credits are depleted."`, model.QuotaSpent},
		{504, `"status":"DEADLINE_EXCEEDED"`, model.Unavailable},
	} {
		if got := (gemini.Dialect{}).Classify(model.ParseFailure(tt.status, `{"error":{`+tt.fields+`}}`)); got != tt.want {
			t.Errorf("%d %s: got %s, want %s", tt.status, tt.fields, got, tt.want)
		}
	}
}

func TestResultsHaveTheIDsThatTheirCallsHad(t *testing.T) {
	message, err := gemini.Dialect{}.Encode(model.Target{}, model.Request{Turns: []model.Turn{{Results: []trajectory.ToolCall{
		{ToolRequest: trajectory.ToolRequest{Name: "f"}},
		{ToolRequest: trajectory.ToolRequest{ID: "i", Name: "g"}, Output: "no", Failed: true},
	}}}})
	const want = `[{"name":"f","response":{"output":""}},{"id":"i","name":"g","response":{"error":"no"}}]`
	if got := gjson.GetBytes(message.Body, "contents.0.parts.#.functionResponse").Raw; err != nil || got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestOnlyTheParametersThatAreSetAreSent(t *testing.T) {
	extra := func(key, value string) map[string]json.RawMessage {
		return map[string]json.RawMessage{key: []byte(value)}
	}
	for _, tt := range []struct {
		sampling model.Sampling
		want     string
	}{
		{model.Sampling{}, `m:streamGenerateContent?alt=sse {"contents":null}`},
		{model.Sampling{Extra: extra("stream", "false")}, `m:generateContent {"contents":null}`},
		{
			model.Sampling{Temperature: new(0.0), TopP: new(0.5), MaxTokens: 9, Extra: extra("generationConfig", `{"seed":1,"maxOutputTokens":null}`)},
			`{"contents":null,"generationConfig":{"seed":1,"temperature":0,"topP":0.5}}`,
		},
		{model.Sampling{Extra: extra("generationConfig", "1")}, "is not an object"},
		{model.Sampling{Extra: extra("contents", "[]")}, "holds the conversation"},
	} {
		message, err := gemini.Dialect{}.Encode(model.Target{Model: "m"}, model.Request{Sampling: tt.sampling})
		got := message.Path + " " + string(message.Body)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, tt.want) {
			t.Errorf("got %s, want %s", got, tt.want)
		}
	}
}
