package atif

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/trialbox/trialbox/internal/trajectory"
)

// eventful is the document of a program that ran its own tools, and had every kind of event.
func eventful(t *testing.T) []byte {
	search := trajectory.ToolRequest{ID: "x", Name: "search", Arguments: ""}
	twin := trajectory.ToolRequest{ID: "x", Name: "mcp__box__bash", Arguments: `{"command": "ls"}`}
	spend := trajectory.Spend{Calls: 1, Unpriced: 1, Usage: trajectory.Usage{Fresh: 1, CacheRead: 2, CacheWrite: 4, Output: 8, Reasoning: 3}}
	data, err := json.Marshal(New(Trial{
		Run: "r", ID: "t", Agent: Agent{Name: "a", Version: "1"}, Started: time.Unix(0, 0), Answer: "printed", Spend: spend,
		Events: []trajectory.Event{
			{Message: &trajectory.Message{Role: trajectory.User, Text: "Do it."}},
			{Prompt: &trajectory.Prompt{System: "first", Tools: []trajectory.Tool{{Name: "search"}}}},
			{Step: 1, ModelCall: &trajectory.ModelCall{Requests: []trajectory.ToolRequest{search, twin, {Name: "never", Arguments: "{}"}}, Spend: spend}},
			{Step: 1, ModelCall: &trajectory.ModelCall{Path: "/v1/embeddings", Spend: trajectory.Spend{Unmetered: 1}}},
			{Step: 1, ToolCall: &trajectory.ToolCall{ToolRequest: search, Output: "found", Observed: true}},
			{Step: 1, ToolCall: &trajectory.ToolCall{ToolRequest: trajectory.ToolRequest{ID: "x", Name: "bash"}, Output: "files"}},
			{Step: 1, Prompt: &trajectory.Prompt{System: "second", Tools: []trajectory.Tool{{Name: "search"}, {Name: "other"}}}},
			{Step: 1, Note: &trajectory.Note{Kind: trajectory.Compaction, Text: "so far"}},
			{Step: 1, Prompt: &trajectory.Prompt{SameAs: 1}},
			{Step: 1, Note: &trajectory.Note{Kind: trajectory.Guidance, Text: "Check."}},
			{Step: 2, ModelCall: &trajectory.ModelCall{Text: "a draft"}},
			{Step: 2, End: &trajectory.End{Stop: trajectory.Finished}},
		},
	}))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestNew(t *testing.T) {
	doc := eventful(t)
	for path, want := range map[string]string{
		"steps.#.source":                                         `["system","user","agent","agent","system","system","system","user","agent","agent"]`,
		"steps.#.message":                                        `["first","Do it.","","","second","","first","Check.","a draft","printed"]`,
		"agent.tool_definitions.#.function.name":                 `["search","other"]`,
		"steps.2.tool_calls.#.extra":                             `[{"arguments":""},{"tool":"bash"},{"not_run":true}]`,
		"steps.2.tool_calls.#.tool_call_id":                      `["x","x_3_2","call_3_3"]`,
		"steps.2.observation.results.#.[source_call_id,content]": `[["x","found"],["x_3_2","files"]]`,
		"steps.2.metrics":                                        `{"prompt_tokens":7,"completion_tokens":8,"cached_tokens":2,"extra":{"cache_creation_input_tokens":4,"reasoning_tokens":3}}`,
		"steps.3.metrics":                                        ``,
		"steps.5.[observation.results,extra.context_management]": `[[{"content":"so far"}],{"type":"compaction","boundary":"replace"}]`,
	} {
		if got := gjson.GetBytes(doc, path).Raw; got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
}

func TestHarborAcceptsEveryKindOfStep(t *testing.T) {
	python := os.Getenv("TRIALBOX_TEST_HARBOR")
	if python == "" {
		t.Skip("TRIALBOX_TEST_HARBOR is not the path of a Python that has Harbor")
	}
	validate := func(doc string) ([]byte, error) {
		file := filepath.Join(t.TempDir(), "trajectory.json")
		if err := os.WriteFile(file, []byte(doc), 0o666); err != nil {
			t.Fatal(err)
		}
		return exec.CommandContext(t.Context(), python, "-m", "harbor.utils.trajectory_validator", file).CombinedOutput()
	}
	doc := string(eventful(t))
	if output, err := validate(doc); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
	if _, err := validate(strings.Replace(doc, `"source_call_id":"x"`, `"source_call_id":"y"`, 1)); err == nil {
		t.Error("the validator accepts a result for no call, so it proves nothing")
	}
}
