package sdktest

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/gateway"
	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/model/anthropic"
	"github.com/trialbox/trialbox/internal/model/chat"
	"github.com/trialbox/trialbox/internal/model/gemini"
	"github.com/trialbox/trialbox/internal/model/modeltest"
	"github.com/trialbox/trialbox/internal/model/responses"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/trial"
)

const (
	system      = "Be brief."
	instruction = "How is the weather?"
	toolName    = "weather"
)

var usage = trajectory.Usage{Fresh: 100, CacheRead: 40, Output: 10}

// script asks for the weather in two cities, and then repeats what it was told.
func script(req modeltest.Request) modeltest.Reply {
	if req.Turn > 0 {
		return modeltest.Reply{Text: fmt.Sprint(req.Results), Usage: &usage}
	}
	return modeltest.Reply{Reasoning: "I should look.", Usage: &usage, Calls: []modeltest.Call{
		{Name: toolName, Arguments: `{"city":"Oslo"}`}, {Name: toolName, Arguments: `{"city":"北京"}`},
	}}
}

// weather is the agent's own tool.
func weather(t *testing.T, arguments []byte) string {
	var asked struct{ City string }
	check(t, json.Unmarshal(arguments, &asked))
	return "rain in " + asked.City
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type noMeter struct{}

func (noMeter) Admit() error                       { return nil }
func (noMeter) Charge(*trajectory.ModelCall) error { return nil }

// play runs a trial whose agent is given a door to a scripted provider of an API.
func play(t *testing.T, api string, agent func(url, token string)) (trial.Result, []trajectory.Event) {
	provider := httptest.NewServer(modeltest.Handler(script))
	defer provider.Close()
	gate := gateway.New(model.NewCatalog(map[string]model.Provider{"p": {API: api, BaseURL: provider.URL, Tries: 1}}, map[string]model.Dialect{
		chat.Name: chat.Dialect{}, responses.Name: responses.Dialect{}, anthropic.Name: anthropic.Dialect{}, gemini.Name: gemini.Dialect{},
	}, func(string) string { return "" }), "")
	defer gate.Close()
	url, err := gate.HostURL()
	check(t, err)

	host := &trial.Host{Blobs: blob.Folder(t.TempDir())}
	spec := task.Task{Instruction: instruction, Environment: task.Environment{Image: "none"}}.WithDefaults()
	attempt, err := host.Start(t.Context(), trial.Order{Task: &spec, Meter: noMeter{}})
	check(t, err)
	defer attempt.Close()
	agent(url, gate.Open(attempt, "p/m").Token())
	attempt.Stop(trajectory.Finished, "")
	check(t, attempt.Freeze(t.Context()))
	result, err := attempt.Grade(t.Context())
	check(t, err)
	stored, err := host.Blobs.Open(t.Context(), result.Trajectory)
	check(t, err)
	defer stored.Close()
	events, err := trajectory.Decode(stored)
	check(t, err)
	return result, events
}

// converse has an agent hold the scripted conversation, streamed and not, and checks what it and the trial saw.
func converse(t *testing.T, api string, agent func(t *testing.T, url, token string, stream bool) (answer string)) {
	const answer = "[rain in Oslo rain in 北京]"
	for _, stream := range []bool{false, true} {
		t.Run(fmt.Sprint("stream=", stream), func(t *testing.T) {
			result, events := play(t, api, func(url, token string) {
				if got := agent(t, url, token, stream); got != answer {
					t.Errorf("the SDK read %q, want %q", got, answer)
				}
			})
			if result.Steps != 2 || result.Spend.Usage != usage.Plus(usage) || !result.Spend.UsageKnown() {
				t.Errorf("%d steps spent %+v", result.Steps, result.Spend)
			}
			want := []string{
				"user: " + instruction, "prompt: " + system + " " + toolName, "model: ",
				`weather{"city":"Oslo"}: rain in Oslo`, `weather{"city":"北京"}: rain in 北京`, "model: " + answer,
			}
			if diff := cmp.Diff(want, story(events)); diff != "" {
				t.Errorf("trajectory (-want +got):\n%s", diff)
			}
		})
	}
}

func story(events []trajectory.Event) (lines []string) {
	for _, e := range events {
		switch {
		case e.Prompt != nil:
			line := "prompt: " + e.Prompt.System
			for _, tool := range e.Prompt.Tools {
				line += " " + tool.Name
			}
			lines = append(lines, line)
		case e.Message != nil:
			lines = append(lines, "user: "+e.Message.Text)
		case e.ModelCall != nil:
			lines = append(lines, "model: "+e.ModelCall.Text)
		case e.ToolCall != nil:
			lines = append(lines, e.ToolCall.Name+e.ToolCall.Arguments+": "+e.ToolCall.Output)
		}
	}
	return lines
}
