package gateway_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/trialbox/trialbox/internal/model/modeltest"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
)

// story tells a trajectory in short, from after the instruction to before the end.
func story(events []trajectory.Event) (lines []string) {
	for _, e := range events[1:] {
		switch {
		case e.Prompt != nil:
			line := "prompt " + e.Prompt.System
			for _, tool := range e.Prompt.Tools {
				line += " " + tool.Name + string(tool.Parameters)
			}
			lines = append(lines, strings.TrimSpace(line))
		case e.Message != nil:
			lines = append(lines, "user "+e.Message.Text)
		case e.ModelCall != nil:
			lines = append(lines, "model")
		case e.ToolCall != nil:
			lines = append(lines, fmt.Sprintf("%s%s %s %t", e.ToolCall.Name, e.ToolCall.Arguments, e.ToolCall.Output, e.ToolCall.Failed))
		}
	}
	return lines
}

// scripted answers in an API with the replies in turn, whatever the request holds.
func scripted(t *testing.T, set setting, replies ...modeltest.Reply) *stage {
	return newStage(t, set, withBody(hello(set.API, false).body, inTurn(replies...)))
}

func TestTheTrajectoryIsRecoveredOnce(t *testing.T) {
	twoCalls := modeltest.Reply{Calls: []modeltest.Call{{Name: "a", Arguments: `{"n":1}`}, {Name: "b", Arguments: `{"n":2}`}}}
	for name, c := range map[string]struct {
		api, head, first, second string
		failed                   bool
	}{
		"chat": {
			"chat", `"tools":[{"type":"function","function":{"name":"a","parameters":{}}}],"messages":[{"role":"system","content":"Be brief."},`,
			`{"role":"user","content":[{"type":"text","text":"Go."},{"type":"image_url","image_url":{"url":"data:"}}]}`,
			`{"role":"assistant","tool_calls":[]},{"role":"tool","tool_call_id":"call_1_1","content":"one"},
			 {"role":"tool","tool_call_id":"call_1_2","content":[{"type":"text","text":"two"}]},{"role":"user","content":"More."}`, false,
		},
		"chat with ids of the agent's own": {
			"chat", `"functions":[{"name":"a","parameters":{}}],"messages":[{"role":"developer","content":"Be brief."},`,
			`{"role":"user","content":[{"type":"image_url"}]}`,
			`{"role":"assistant","tool_calls":[{"id":"x","function":{"name":"a"}},{"id":"y","function":{"name":"b"}}]},
			 {"role":"tool","tool_call_id":"x","content":"one"},{"role":"tool","tool_call_id":"y","content":"two"},{"role":"user","content":"More."}`, false,
		},
		"anthropic with a prefill": {
			"anthropic", `"system":[{"type":"text","text":"Be brief."}],"tools":[{"name":"a","input_schema":{}}],"messages":[`,
			`{"role":"user","content":[{"type":"image","source":{}}]}`,
			`{"role":"assistant","content":[]},{"role":"user","content":[{"type":"tool_result","tool_use_id":"call_1_1","content":"one"},
			 {"type":"tool_result","tool_use_id":"call_1_2","content":"two","is_error":true},{"type":"text","text":"More."}]},{"role":"assistant","content":"So"}`, true,
		},
		"responses, interleaved": {
			"responses", `"instructions":"Be brief.","tools":[{"type":"function","name":"a","parameters":{}}],"input":[`,
			`{"role":"user","content":[{"type":"input_image"}]}`,
			`{"type":"function_call","call_id":"call_1_1"},{"type":"function_call_output","call_id":"call_1_1","output":"one"},
			 {"type":"function_call","call_id":"call_1_2"},{"type":"function_call_output","call_id":"call_1_2","output":"two"},{"role":"user","content":"More."}`, false,
		},
		"gemini": {
			"gemini", `"systemInstruction":{"parts":[{"text":"Be brief."}]},"tools":[{"functionDeclarations":[{"name":"a","parametersJsonSchema":{}}]}],"contents":[`,
			`{"parts":[{"inlineData":{"mimeType":"image"}}]}`,
			`{"role":"model","parts":[]},{"role":"user","parts":[{"functionResponse":{"id":"a-17","name":"a","response":{"output":"one"}}},
			 {"function_response":{"name":"b","response":{"error":"two"}}},{"text":"More."}]}`, true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := scripted(t, speaking(c.api), twoCalls, modeltest.Reply{Text: "Done."})
			first, second := "{"+c.head+c.first+"]}", "{"+c.head+c.first+","+c.second+"]}"
			for _, body := range []string{first, second, second} {
				s.send(request{hello(c.api, false).path, body}).want(t, 200, "")
			}
			_, events := s.end()
			wantSame(t, "story", story(events), []string{
				"prompt Be brief. a{}", "user [image]", "model",
				`a{"n":1} one false`, fmt.Sprintf(`b{"n":2} two %t`, c.failed), "user More.", "model", "model",
			})
		})
	}
}

func TestAChainOfStoredResponses(t *testing.T) {
	s := scripted(t, speaking("responses"), modeltest.Reply{Calls: []modeltest.Call{{Name: "a", Arguments: "{}"}}}, modeltest.Reply{Text: "Done."})
	for _, body := range []string{
		`{"input":[{"role":"system","content":"Be brief."},{"role":"user","content":"Go."}]}`,
		`{"previous_response_id":"r1","input":[{"type":"function_call_output","call_id":"call_1_1","output":"one"}]}`,
		`{"previous_response_id":"r2","input":"Again."}`,
		`{"previous_response_id":"r2","input":"Again."}`,
		`{"previous_response_id":"r3","input":"Again."}`,
	} {
		s.send(request{"/v1/responses", body}).want(t, 200, "")
	}
	_, events := s.end()
	wantSame(t, "story", story(events), []string{"prompt Be brief.", "model", "a{} one false", "model", "user Again.", "model", "model", "user Again.", "model"})
}

func TestAnAbandonedRequestTakesNoLaterResult(t *testing.T) {
	s := scripted(t, speaking("gemini"),
		modeltest.Reply{Calls: []modeltest.Call{{Name: "a", Arguments: `{"n":0}`}}},
		modeltest.Reply{Calls: []modeltest.Call{{Name: "a", Arguments: `{"n":1}`}, {Name: "a", Arguments: `{"n":2}`}}}, modeltest.Reply{Text: "Done."})
	first := hello("gemini", false)
	s.send(first)
	s.send(first)
	s.send(request{first.path, `{"contents":[{"role":"model"},{"parts":[
		{"functionResponse":{"name":"a","response":{"n":1}}},{"functionResponse":{"name":"a","response":{"n":2}}}]}]}`})
	_, events := s.end()
	wantSame(t, "story", story(events), []string{
		"prompt", "model", `a{"n":0} [no result was seen] false`, "model", `a{"n":1} {"n":1} false`, `a{"n":2} {"n":2} false`, "model",
	})
}

func TestALoopIsWarnedOfInOnePlaceAndThenStopped(t *testing.T) {
	const turn = `,{"role":"assistant","content":"ls"},{"role":"user","content":"empty"}`
	s := newStage(t, setting{limits: task.Limits{Loop: task.Loop{Repeats: 3, Warn: true}}}, inTurn(modeltest.Reply{Text: "ls"}))
	body := func(turns string) string { return `{"messages": [ {"role":"user","content":"Go."}` + turns + ` ] }` }
	turns := 0
	for turns < 20 && s.send(request{chatPath, body(strings.Repeat(turn, turns))}).status == 200 {
		turns++
	}
	warning := `,{"role":"user","content":"[warning: the same action met the same result 3 times in a row; try something else, or you will be stopped]"}`
	for i, got := range s.forwarded(5) {
		want, changes := strings.Repeat(turn, i), []string(nil)
		if i >= 3 {
			want, changes = strings.Repeat(turn, 3)+warning+strings.Repeat(turn, i-3), []string{"added the loop warning as user text"}
		}
		wantSame(t, "request", got.body, body(want))
		wantSame(t, "changes", (<-s.charged).Changes, changes)
	}
	s.wantEnding("loop")
}

func TestAWarningFollowsInputThatIsAString(t *testing.T) {
	set := speaking("responses")
	set.limits.Loop = task.Loop{Repeats: 2, Warn: true}
	s := scripted(t, set, modeltest.Reply{Text: "ls"})
	for i := range 3 {
		s.send(request{"/v1/responses", fmt.Sprintf(`{"input": "empty","previous_response_id":"r%d"}`, i)})
	}
	if got := s.forwarded(3)[2].body; !strings.HasPrefix(got, `{"input": [{"role":"user","content":"empty"},{"role":"user","content":"[warning`) {
		t.Errorf("the request is %s", got)
	}
}
