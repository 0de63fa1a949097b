package chat_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/model/chat"
	"github.com/trialbox/trialbox/internal/trajectory"
)

const done = "[DONE]"

func read(events ...string) (model.Reading, error) {
	return chat.Dialect{}.Read(strings.NewReader("data: "+strings.Join(events, "\n\ndata: ")+"\n\n"), true)
}

func TestDeltasJoinIntoTheTurn(t *testing.T) {
	for name, tt := range map[string]struct {
		deltas []string
		want   string
	}{
		"repeated labels, nulls and a split surrogate pair": {
			[]string{`{"role":"assistant","content":"\ud83d"}`, `{"role":"assistant","content":"\ude00"}`, `{"content":null}`},
			`{"content":"\ud83d\ude00","role":"assistant"}`,
		},
		"empty and unknown fields": {
			[]string{`{"content":null,"reasoning_content":"","reasoning_details":[],"x":{"z":9007199254740993,"a":1.0}}`},
			`{"content":"","reasoning_content":"","reasoning_details":[],"role":"assistant","x":{"z":9007199254740993,"a":1.0}}`,
		},
		"reasoning details": {
			[]string{
				`{"reasoning_details":[{"type":"reasoning.text","index":0,"text":"a"}]}`,
				`{"reasoning_details":[{"type":"reasoning.text","index":0,"text":"b","signature":"s"}]}`,
				`{"reasoning_details":[{"type":"reasoning.encrypted","index":0,"data":"c"}]}`,
			},
			`{"content":"","reasoning_details":[{"index":0,"signature":"s","text":"ab","type":"reasoning.text"},` +
				`{"data":"c","index":0,"type":"reasoning.encrypted"}],"role":"assistant"}`,
		},
		"a signed call with empty arguments": {
			[]string{`{"tool_calls":[{"index":0,"id":"a","function":{"name":"f","arguments":""},"extra_content":{"signature":"s"}}]}`},
			`{"role":"assistant","tool_calls":[{"extra_content":{"signature":"s"},"function":{"arguments":"{}","name":"f"},"id":"a","type":"function"}]}`,
		},
	} {
		reading, err := readDeltas(tt.deltas)
		if err != nil || string(reading.Turn) != tt.want {
			t.Errorf("%s:\ngot  %s, %v\nwant %s", name, reading.Turn, err, tt.want)
		}
	}
}

func readDeltas(deltas []string) (model.Reading, error) {
	var events []string
	for _, delta := range deltas {
		events = append(events, `{"choices":[{"delta":`+delta+`}]}`)
	}
	return read(append(events, done)...)
}

func TestToolCallsAreToldApart(t *testing.T) {
	want := []trajectory.ToolRequest{{ID: "a", Name: "f", Arguments: `{}`}, {ID: "b", Name: "g", Arguments: `[]`}}
	for name, fragments := range map[string][]string{
		"interleaved": {
			`"index":0,"id":"a","function":{"name":"f","arguments":"{"}`, `"index":1,"id":"b","function":{"name":"g","arguments":"["}`,
			`"index":0,"id":"","function":{"name":null,"arguments":"}"}`, `"index":1,"id":"b","function":{"name":"g","arguments":"]"}`,
		},
		"one index": {`"index":0,"id":"a","function":{"name":"f","arguments":"{}"}`, `"index":0,"id":"b","function":{"name":"g","arguments":"[]"}`},
		"no index":  {`"id":"a","function":{"name":"f","arguments":{}}`, `"id":"b","function":{"name":"g"}`, `"function":{"arguments":"[]"}`},
	} {
		for i, fragment := range fragments {
			fragments[i] = `{"tool_calls":[{` + fragment + `}]}`
		}
		reading, err := readDeltas(fragments)
		if diff := cmp.Diff(want, reading.Requests); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", name, err, diff)
		}
	}

	reading, err := readDeltas([]string{`{"tool_calls":[{"function":{"name":"f"}},{"function":{"name":"f"}}]}`})
	if r := reading.Requests; err != nil || len(r) != 2 || r[0].ID == r[1].ID || !strings.Contains(string(reading.Turn), r[1].ID) {
		t.Errorf("calls with no id read as %+v in %s, %v", r, reading.Turn, err)
	}
}

func TestUsage(t *testing.T) {
	const (
		stop    = `{"choices":[{"delta":{},"finish_reason":"stop"}],"usage":null}`
		running = `{"choices":[{"delta":{}}],"usage":{"prompt_tokens":9,"completion_tokens":1}}`
	)
	for name, tt := range map[string]struct {
		events []string
		want   trajectory.Usage
		final  bool
	}{
		"in a chunk with no choices": {
			[]string{stop, `{"choices":[],"usage":{"prompt_tokens":9,"completion_tokens":5,"completion_tokens_details":{"reasoning_tokens":3}}}`, done},
			trajectory.Usage{Fresh: 9, Output: 5, Reasoning: 3}, true,
		},
		"on the finishing chunk": {
			[]string{`{"choices":[{"finish_reason":"stop"}],"usage":{"prompt_tokens":9,"prompt_cache_hit_tokens":4,"completion_tokens":2}}`, done},
			trajectory.Usage{Fresh: 5, CacheRead: 4, Output: 2}, true,
		},
		"reasoning only in the total": {
			[]string{stop, `{"usage":{"prompt_tokens":9,"completion_tokens":2,"total_tokens":20}}`, done}, trajectory.Usage{Fresh: 9, Output: 11}, true,
		},
		"running totals":      {[]string{running, running, stop, done}, trajectory.Usage{Fresh: 9, Output: 1}, true},
		"cut before the end":  {[]string{running}, trajectory.Usage{Fresh: 9, Output: 1}, false},
		"cut after its usage": {[]string{stop, running}, trajectory.Usage{Fresh: 9, Output: 1}, true},
		"all zero":            {[]string{stop, `{"usage":{"prompt_tokens":0,"completion_tokens":0}}`, done}, trajectory.Usage{}, false},
	} {
		reading, err := read(tt.events...)
		if m := reading.Meter; m.Usage != tt.want || m.Final != tt.final || (err == nil) != (tt.events[len(tt.events)-1] == done) {
			t.Errorf("%s: got %+v, final %t, %v; want %+v, final %t", name, m.Usage, m.Final, err, tt.want, tt.final)
		}
	}
}

func TestErrorsInsideAStream(t *testing.T) {
	for event, want := range map[string]model.Problem{
		`{"error":{"code":402,"message":"no credit"}}`:                                       model.QuotaSpent,
		`{"choices":[{"error":{"code":429,"message":"busy"},"finish_reason":"error"}]}`:      model.Throttled,
		`{"error":{"code":"rate_limit_exceeded"}}`:                                           model.Throttled,
		`{"error":{"type":"invalid_request_error"}}`:                                         model.Rejected,
		`{"error":"the runner stopped"}`:                                                     model.Unavailable,
		`{"choices":[{"finish_reason":"insufficient_system_resource"}]}`:                     model.Unavailable,
		`{"choices":[{"finish_reason":"model_context_window_exceeded"}]}`:                    model.Overflow,
		`{"error":{"code":500,"message":"Failed to parse input at pos 12: <tool_call>{\""}}`: model.Unparsable,

		// As llama.cpp b9222 sent it, when its model wrote bytes that are not UTF-8.
		`{"error":{"code":500,"message":"Failed to parse input at pos 22: The maximum context length���","type":"server_error"}}`: model.Unparsable,
	} {
		_, err := read(event, done)
		if failure, ok := errors.AsType[*model.Failure](err); !ok || (chat.Dialect{}).Classify(failure) != want {
			t.Errorf("%s: got %v, want %s", event, err, want)
		}
	}
}

func TestClassify(t *testing.T) {
	const quota = `{"error":{"type":"insufficient_quota","code":null}}`
	for _, tt := range []struct {
		status int
		body   string
		want   model.Problem
	}{
		{400, `{"error":{"code":"context_length_exceeded"}}`, model.Overflow},
		{400, `{"object":"error","message":"This model's maximum context length is 4096 tokens","code":400}`, model.Overflow},
		{400, `{"error":{"code":400,"type":"exceed_context_size_error"}}`, model.Overflow},
		{400, `{"error":{"message":"Range of input length should be [1, 30720]"}}`, model.Overflow},
		{400, `{"error":{"code":"1261"}}`, model.Overflow},
		{400, `[{"error":{"message":"The input token count (9) exceeds the maximum"}}]`, model.Overflow},
		{400, `{"error":{"message":"Provider returned error","metadata":{"raw":"prompt is too long"}}}`, model.Overflow},
		{429, quota, model.QuotaSpent},
		{429, `{"error":{"code":1113}}`, model.QuotaSpent},
		{429, `{"error":{"details":[{"violations":[{"quotaId":"RequestsPerDayPerProject"}]}]}}`, model.QuotaSpent},
		{400, `{"error":{"code":"Arrearage"}}`, model.QuotaSpent},
		{402, ``, model.QuotaSpent},
		{429, `{"error":{"code":"1302"}}`, model.Throttled},
		{429, `{"error":{"code":"rate_limit_exceeded","message":"tokens per min"}}`, model.Throttled},
		{500, `{"error":{"message":"The model produced output that does not match the expected peg-native format"}}`, model.Unparsable},
		{503, `{"error":{"code":503,"message":"Loading model","type":"unavailable_error"}}`, model.Unavailable},
		{408, ``, model.Unavailable},
		{400, `{"error":{"message":"x/y is not a valid model ID"}}`, model.Denied},
		{403, `{"error":{"message":"Your input was flagged"}}`, model.Rejected},
		{422, `{"detail":"no"}`, model.Rejected},
	} {
		if got := (chat.Dialect{}).Classify(model.ParseFailure(tt.status, tt.body)); got != tt.want {
			t.Errorf("%d %s: got %s, want %s", tt.status, tt.body, got, tt.want)
		}
	}

	failure := model.ParseFailure(429, quota)
	failure.Host = "dashscope-intl.aliyuncs.com"
	if got := (chat.Dialect{}).Classify(failure); got != model.Throttled {
		t.Errorf("DashScope's insufficient_quota: got %s, want throttled", got)
	}
}
