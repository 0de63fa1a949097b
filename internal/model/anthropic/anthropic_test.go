package anthropic_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/model/anthropic"
	"github.com/trialbox/trialbox/internal/trajectory"
)

const (
	start = `{"type":"message_start","message":{"content":[],"usage":{"input_tokens":5,"output_tokens":1,` +
		`"cache_creation_input_tokens":10,"cache_creation":{"ephemeral_1h_input_tokens":4}}}}`
	stop = `{"type":"message_stop"}`
)

func read(events ...string) (model.Reading, error) {
	return anthropic.Dialect{}.Read(strings.NewReader("data: "+strings.Join(events, "\n\ndata: ")+"\n\n"), true)
}

func block(index, fields string) string {
	return `{"type":"content_block_start","index":` + index + `,"content_block":{` + fields + `}}`
}

func delta(index, fields string) string {
	return `{"type":"content_block_delta","index":` + index + `,"delta":{` + fields + `}}`
}

func TestStreamJoinsIntoTheTurn(t *testing.T) {
	reading, err := read(start,
		block("0", `"type":"thinking","thinking":""`), delta("0", `"type":"signature_delta","signature":"c2ln"`),
		block("1", `"type":"redacted_thinking","data":"x","new":[]`),
		block("2", `"type":"text","text":"\n"`),
		block("3", `"type":"tool_use","id":"a","name":"f","input":{}`),
		block("4", `"type":"tool_use","id":"b","name":"g","input":{}`),
		delta("3", `"partial_json":"{\"z\":90071992"`), delta("4", `"partial_json":""`), `{"type":"ping"}`,
		delta("3", `"partial_json":"54740993,\"a\":1}"`),
		block("5", `"type":"text","text":""`), delta("5", `"text":"so"`), delta("5", `"citation":{"n":1}`),
		`{"type":"message_delta","delta":{},"usage":{"output_tokens":7}}`,
		`{"type":"message_delta","delta":{"stop_reason":"pause_turn"},"usage":{"input_tokens":null,"output_tokens":9}}`,
		stop)
	if err != nil {
		t.Fatal(err)
	}
	reading.Meter.Raw = nil
	want := model.Reading{
		Text: "\nso", Finish: trajectory.FinishPaused, RawFinish: "pause_turn",
		Requests: []trajectory.ToolRequest{{ID: "a", Name: "f", Arguments: `{"z":9007199254740993,"a":1}`}, {ID: "b", Name: "g", Arguments: "{}"}},
		Meter:    model.Meter{Final: true, Usage: trajectory.Usage{Fresh: 5, CacheWrite: 6, CacheWriteLong: 4, Output: 9}},
		Turn: []byte(`{"content":[{"signature":"c2ln","thinking":"","type":"thinking"},{"data":"x","new":[],"type":"redacted_thinking"},` +
			`{"id":"a","input":{"z":9007199254740993,"a":1},"name":"f","type":"tool_use"},{"id":"b","input":{},"name":"g","type":"tool_use"},` +
			`{"citations":[{"n":1}],"text":"so","type":"text"}],"role":"assistant"}`),
	}
	if diff := cmp.Diff(want, reading); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// Signatures and caches are bound to the prefix, so only the breakpoints may change as the conversation grows.
func TestBreakpointsMoveAndThePrefixStays(t *testing.T) {
	const mark = `,"cache_control":{"type":"ephemeral"}`
	req := model.Request{Tools: []trajectory.Tool{{Name: "f"}}, Turns: []model.Turn{{User: "hello"}}}
	var prefix string
	for _, want := range []string{"x", "x-x", "--x-x", "----x-x"} {
		message, err := anthropic.Dialect{}.Encode(model.Target{Model: "m"}, req)
		if err != nil {
			t.Fatal(err)
		}
		messages := gjson.GetBytes(message.Body, "messages")
		var marks strings.Builder
		for _, m := range messages.Array() {
			marks.WriteString(map[bool]string{true: "x", false: "-"}[strings.Contains(m.Raw, mark)])
		}
		if total := strings.Count(string(message.Body), mark); marks.String() != want || total != strings.Count(want, "x")+1 {
			t.Errorf("%d breakpoints, at %s; want %s and one before the messages", total, &marks, want)
		}
		bare := strings.TrimSuffix(strings.ReplaceAll(messages.Raw, mark, ""), "]")
		if !strings.HasPrefix(bare, prefix) {
			t.Errorf("%s\ndoes not begin with\n%s", bare, prefix)
		}
		prefix = bare
		req.Turns = append(req.Turns,
			model.Turn{Model: []byte(`{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"f","input":{}}]}`)},
			model.Turn{Results: []trajectory.ToolCall{{ToolRequest: trajectory.ToolRequest{ID: "a"}, Output: "ok"}}})
	}
}

func TestErrorsInsideAStream(t *testing.T) {
	for event, want := range map[string]model.Problem{
		`{"type":"error","error":{"type":"overloaded_error"}}`:                             model.Unavailable,
		`{"type":"error","error":{"type":"rate_limit_error"}}`:                             model.Throttled,
		`{"type":"error","error":{"type":"invalid_request_error"}}`:                        model.Rejected,
		`{"type":"message_delta","delta":{"stop_reason":"model_context_window_exceeded"}}`: model.Overflow,
	} {
		reading, err := read(start, event, stop)
		if failure, ok := errors.AsType[*model.Failure](err); !ok || (anthropic.Dialect{}).Classify(failure) != want {
			t.Errorf("%s: got %v, want %s", event, err, want)
		}
		if m := reading.Meter; m.Final || m.Usage.Input() != 15 {
			t.Errorf("%s: meter is %+v, want a lower bound of 15 input tokens", event, m)
		}
	}
}

func TestClassify(t *testing.T) {
	for _, tt := range []struct {
		status int
		fields string
		want   model.Problem
	}{
		{400, `"message":"prompt is too long: 210000 tokens > 200000 maximum"`, model.Overflow},
		{400, `"message":"Your credit balance is too low"`, model.QuotaSpent},
		{400, `"message":"You have reached your specified API usage limits"`, model.QuotaSpent},
		{429, `"type":"rate_limit_error","details":{"error_code":"enforced_spend_limit_reached"}`, model.QuotaSpent},
		{429, `"type":"rate_limit_error"`, model.Throttled},
		{529, `"type":"overloaded_error"`, model.Unavailable},
		{401, `"type":"authentication_error"`, model.Denied},
		{413, `"type":"request_too_large"`, model.Overflow},
		{400, `"type":"invalid_request_error","message":"Invalid signature in thinking block"`, model.Rejected},
	} {
		failure := model.ParseFailure(tt.status, `{"type":"error","error":{`+tt.fields+`}}`)
		if got := (anthropic.Dialect{}).Classify(failure); got != tt.want {
			t.Errorf("%d %s: got %s, want %s", tt.status, tt.fields, got, tt.want)
		}
	}
}
