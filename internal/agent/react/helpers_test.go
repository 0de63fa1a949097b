package react

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trialbox/trialbox/internal/agent"
	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/check"
	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/sandbox/sandboxtest"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/trial"
)

const instruction = "Count the invoices."

type noMeter struct{}

func (noMeter) Admit() error                       { return nil }
func (noMeter) Charge(*trajectory.ModelCall) error { return nil }

// A fake is a model that gives its replies in order, and then the last one again.
type fake struct {
	replies []trajectory.ModelCall
	summary string
	context int // the bytes beyond which a request overflows; 0 for no limit

	requests          []model.Request
	turns, overflowed int
}

func (f *fake) Call(_ context.Context, req model.Request) (model.Reply, error) {
	req.Turns = slices.Clone(req.Turns)
	f.requests = append(f.requests, req)
	if f.context > 0 && len(textOf(req)) > f.context {
		f.overflowed++
		return model.Reply{}, &model.Error{Problem: model.Overflow, Message: "too long"}
	}
	call := say(f.summary)
	if req.System != systemForSummary {
		call = f.replies[min(f.turns, len(f.replies)-1)]
		f.turns++
	}
	turn, err := json.Marshal([]any{call.Text, call.Requests})
	return model.Reply{Record: call, Turn: model.Turn{Model: turn}}, err
}

func textOf(req model.Request) string {
	texts := []string{req.System}
	for _, described := range req.Tools {
		texts = append(texts, described.Name, described.Description, string(described.Parameters))
	}
	for _, turn := range req.Turns {
		texts = append(texts, turn.User, string(turn.Model))
		for _, result := range turn.Results {
			texts = append(texts, result.Output)
		}
	}
	return strings.Join(texts, "")
}

func say(text string) trajectory.ModelCall {
	return trajectory.ModelCall{Text: text, Finish: trajectory.FinishComplete}
}

// calls takes pairs of a tool's name and its arguments.
func calls(pairs ...string) trajectory.ModelCall {
	call := say("")
	for pair := range slices.Chunk(pairs, 2) {
		call.Requests = append(call.Requests, trajectory.ToolRequest{ID: "id", Name: pair[0], Arguments: pair[1]})
	}
	return call
}

func bash(command string) trajectory.ModelCall {
	arguments, _ := json.Marshal(map[string]string{"command": command})
	return calls("bash", string(arguments))
}

func script(replies ...trajectory.ModelCall) *fake { return &fake{replies: replies} }

// only returns the settings of a plan agent with no part but those named.
func only(names ...string) map[string]any {
	settings := map[string]any{}
	for _, name := range []string{"plan", "subtasks", "validate", "reflect", "verify"} {
		settings[name] = slices.Contains(names, name)
	}
	return settings
}

// A setup is a trial to play. The zero value is the plan agent, on a task with a sandbox.
type setup struct {
	kind        string
	settings    map[string]any
	task        task.Task
	bashReturns string
}

type played struct {
	trial.Result

	notes map[trajectory.NoteKind][]string
	calls []trajectory.ToolCall
}

func (s setup) play(t *testing.T, f *fake) played {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	if s.kind == "" {
		s.kind = agent.Plan
	}
	settings, _ := json.Marshal(s.settings)
	built, err := Kinds()[s.kind].New(t.Context(), settings, agent.Means{})
	must(err)
	s.task.Instruction, s.task.Checks = instruction, []task.Check{{Kind: "answer", Settings: []byte(`{"equals":"4"}`)}}
	spec := s.task.WithDefaults()
	host := &trial.Host{Blobs: blob.Folder(t.TempDir()), Checks: check.Builtin(), Sandboxes: sandboxtest.Backend(t)}
	attempt, err := host.Start(t.Context(), trial.Order{Task: &spec, TryID: "t1", Meter: noMeter{}})
	must(err)
	defer attempt.Close()

	r, tools := built.(react), attempt.Tools()
	if r.model = f; s.bashReturns != "" {
		tools[0].Returns = []byte(s.bashReturns)
	}
	r.begin(attempt, tools).run()
	must(attempt.Freeze(t.Context()))
	got := played{notes: map[trajectory.NoteKind][]string{}}
	got.Result, err = attempt.Grade(t.Context())
	must(err)
	stored, err := host.Blobs.Open(t.Context(), got.Trajectory)
	must(err)
	defer stored.Close()
	events, err := trajectory.Decode(stored)
	must(err)
	for _, event := range events {
		if event.Note != nil {
			got.notes[event.Note.Kind] = append(got.notes[event.Note.Kind], event.Note.Text)
		} else if event.ToolCall != nil {
			got.calls = append(got.calls, *event.ToolCall)
		}
	}
	wantSoundConversations(t, f.requests, events)
	return got
}

// wantSoundConversations holds each trial to three rules: a conversation only grows,
// no two user turns are adjacent, and the trajectory has all that was said in the user's name.
func wantSoundConversations(t *testing.T, requests []model.Request, events []trajectory.Event) {
	t.Helper()
	var recorded, sent []string
	for _, event := range events {
		if event.Note != nil {
			recorded = append(recorded, event.Note.Text)
		} else if event.Message != nil && event.Message.Role == trajectory.User {
			recorded = append(recorded, event.Message.Text)
		}
	}
	for i, req := range requests {
		fresh := req.Turns
		if len(req.Turns) > 1 {
			before := requests[i-1]
			req.Turns, fresh = req.Turns[:len(before.Turns)], req.Turns[len(before.Turns):]
			if diff := cmp.Diff(before, req); diff != "" {
				t.Errorf("request %d changes what was sent:\n%s", i+1, diff)
			}
		}
		for j, turn := range fresh {
			if turn.User == "" {
				continue
			}
			if sent = append(sent, turn.User); j > 0 && fresh[j-1].User != "" {
				t.Errorf("request %d has two user turns in a row", i+1)
			}
		}
	}
	for _, text := range sent {
		if !strings.Contains(strings.Join(recorded, "\n\n"), text) {
			t.Errorf("the trajectory lacks %q", text)
		}
	}
}

func (p played) want(t *testing.T, stop trajectory.Stop, answer string, steps int) {
	t.Helper()
	if p.Stop != stop || p.Answer != answer || p.Steps != steps {
		t.Errorf("stop, answer and steps are %q, %q, %d; want %q, %q, %d (%s)", p.Stop, p.Answer, p.Steps, stop, answer, steps, p.Reason)
	}
}

func (p played) wantGuidance(t *testing.T, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, p.notes[trajectory.Guidance]); diff != "" {
		t.Errorf("guidance:\n%s", diff)
	}
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func limited(limits task.Limits) task.Task { return task.Task{Limits: limits} }
