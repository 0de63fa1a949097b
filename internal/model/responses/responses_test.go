package responses_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/model/responses"
	"github.com/trialbox/trialbox/internal/trajectory"
)

const completed = `{"type":"response.completed","response":{"output":[]}}`

func read(events ...string) (model.Reading, error) {
	return responses.Dialect{}.Read(strings.NewReader("data: "+strings.Join(events, "\n\ndata: ")+"\n\n"), true)
}

func done(index, item string) string {
	return `{"type":"response.output_item.done","output_index":` + index + `,"item":` + item + `}`
}

func TestInterleavedItemsGoBackWholeAndInOrder(t *testing.T) {
	items := []string{
		`{"type":"reasoning","id":"r","summary":[],"encrypted_content":"whole"}`,
		`{"type":"message","phase":"commentary","content":[{"text":"a","annotations":[]},{"text":"<b>"}]}`,
		`{"type":"function_call","id":"x","call_id":"a","name":"f","arguments":"{}"}`,
		`{"type":"function_call","id":"y","call_id":"b","name":"g","arguments":"{\"n\":1}"}`,
		`{"type":"news","z":9007199254740993,"a":""}`,
	}
	reading, err := read(
		`{"type":"response.output_item.added","output_index":0,"item":{"type":"reasoning","encrypted_content":"part"}}`,
		done("0", items[0]), done("1", items[1]),
		`{"type":"response.function_call_arguments.delta","output_index":2,"delta":"{"}`,
		done("3", items[3]), done("2", items[2]), done("4", items[4]), completed)
	want := model.Reading{
		Text: "a<b>", Finish: trajectory.FinishComplete, RawFinish: "completed", Turn: []byte("[" + strings.Join(items, ",") + "]"),
		Requests: []trajectory.ToolRequest{{ID: "a", Name: "f", Arguments: "{}"}, {ID: "b", Name: "g", Arguments: `{"n":1}`}},
	}
	if diff := cmp.Diff(want, reading); err != nil || diff != "" {
		t.Fatalf("%v (-want +got):\n%s", err, diff)
	}
	message, err := responses.Dialect{}.Encode(model.Target{}, model.Request{Turns: []model.Turn{{Model: reading.Turn}}})
	if got := gjson.GetBytes(message.Body, "[store,input]").Raw; err != nil || got != "[false,"+string(want.Turn)+"]" {
		t.Errorf("store and input are %s, %v", got, err)
	}
}

func TestToolsOfOtherKinds(t *testing.T) {
	for fields, want := range map[string][]trajectory.ToolRequest{
		`"type":"custom_tool_call","call_id":"a","name":"patch","input":"*** Begin"`: {{ID: "a", Name: "patch", Arguments: "*** Begin"}},
		`"type":"local_shell_call","call_id":"a","action":{"command":["ls"]}`:        {{ID: "a", Name: "local_shell", Arguments: `{"command":["ls"]}`}},
		`"type":"apply_patch_call","call_id":"a","operation":{"path":"p"}`:           {{ID: "a", Name: "apply_patch", Arguments: `{"path":"p"}`}},
		`"type":"function_call","id":"x","name":"f","arguments":"{"`:                 {{ID: "x", Name: "f", Arguments: "{"}},
		`"type":"web_search_call","id":"x","action":{}`:                              nil,
		`"type":"tool_search_call","call_id":"a","execution":"server"`:               nil,
	} {
		reading, err := read(`{"type":"response.completed","response":{"output":[{` + fields + `}]}}`)
		if diff := cmp.Diff(want, reading.Requests); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", fields, err, diff)
		}
	}
}

func TestReasoningThatUsedTheWholeLimit(t *testing.T) {
	reading, err := read(
		`{"type":"response.in_progress","response":{"usage":{"input_tokens":9,"output_tokens":1}}}`,
		done("0", `{"type":"reasoning","summary":[{"text":"a"},{"text":"b"}]}`),
		`{"type":"response.incomplete","response":{"incomplete_details":{"reason":"max_output_tokens"},`+
			`"usage":{"input_tokens":9,"output_tokens":5,"output_tokens_details":{"reasoning_tokens":5},"cost":0.5}}}`)
	reading.Meter.Raw = nil
	want := model.Reading{
		Reasoning: "a\n\nb", Finish: trajectory.FinishLength, RawFinish: "max_output_tokens", Turn: []byte("[]"),
		Meter: model.Meter{Final: true, USD: new(0.5), Usage: trajectory.Usage{Fresh: 9, Output: 5, Reasoning: 5}},
	}
	if diff := cmp.Diff(want, reading); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestRefusal(t *testing.T) {
	reading, err := read(done("0", `{"type":"message","content":[{"type":"refusal","refusal":"no"}]}`), completed)
	if err != nil || reading.Text != "no" || reading.Finish != trajectory.FinishRefused {
		t.Errorf("got %+v, %v", reading, err)
	}
}

func TestErrorsInsideAStream(t *testing.T) {
	failed := func(code string) string {
		return `{"type":"response.failed","response":{"instructions":"prompt is too long","error":{"code":"` + code + `"}}}`
	}
	for event, want := range map[string]model.Problem{
		failed("context_length_exceeded"):                             model.Overflow,
		failed("insufficient_quota"):                                  model.QuotaSpent,
		failed("invalid_prompt"):                                      model.Rejected,
		failed("server_error"):                                        model.Unavailable,
		`{"type":"response.failed"}`:                                  model.Unavailable,
		`{"type":"error","code":"rate_limit_exceeded"}`:               model.Throttled,
		`{"type":"error","error":{"code":"context_length_exceeded"}}`: model.Overflow,
		`{"error":{"code":402}}`:                                      model.QuotaSpent,
	} {
		_, err := read(event, completed)
		if failure, ok := errors.AsType[*model.Failure](err); !ok || (responses.Dialect{}).Classify(failure) != want {
			t.Errorf("%s: got %v, want %s", event, err, want)
		}
	}
	if _, err := read("[DONE]"); err == nil {
		t.Error("[DONE] passes for an end marker")
	}
}

func TestExtraCannotReplaceTheConversation(t *testing.T) {
	req := model.Request{Sampling: model.Sampling{Extra: map[string]json.RawMessage{"input": []byte("[]")}}}
	if _, err := (responses.Dialect{}).Encode(model.Target{}, req); err == nil || !strings.Contains(err.Error(), `"input"`) {
		t.Errorf("got %v", err)
	}
}
