package user

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/check"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/tool"
	"github.com/trialbox/trialbox/internal/trajectory"
)

// Checks returns the kinds of check on a conversation.
func Checks() check.Kinds {
	return check.Kinds{
		"asked": check.NewKind("That the agent asked the user for facts, and did so before acting.", newAsked),
		"said":  saidKind(),
	}
}

type asked struct {
	Fact   string   `json:"fact,omitempty" form:"text" jsonschema:"One of the counterpart's facts, by name."`
	Facts  []string `json:"facts,omitempty" form:"list" jsonschema:"Several, all of which must be asked for."`
	Before []string `json:"before,omitempty" jsonschema:"A tool, or several. Asking after the first call of one that succeeded does not count."`
}

func newAsked(a asked) (check.Checker, error) {
	if a.Fact != "" {
		a.Facts = append([]string{a.Fact}, a.Facts...)
	}
	if len(a.Facts) == 0 {
		return nil, errors.New("no fact is named; write it like asked: budget")
	}
	return a, nil
}

func (a asked) Describe() string {
	description := "asked for " + strings.Join(a.Facts, ", ")
	if len(a.Before) > 0 {
		description += " before " + strings.Join(a.Before, ", ")
	}
	return description
}

func (a asked) Fit(spec *task.Task) error {
	if spec.Counterpart == nil || len(spec.Counterpart.Facts) == 0 {
		return errors.New("there is nothing to ask for; add facts under counterpart")
	}
	names := slices.Sorted(maps.Keys(spec.Counterpart.Facts))
	for _, name := range a.Facts {
		if !slices.Contains(names, name) {
			return fmt.Errorf("the counterpart has no fact %q; use one of %s", name, strings.Join(names, ", "))
		}
	}
	for _, name := range a.Before {
		offers := func(s task.Service) bool { return strings.HasPrefix(name, s.Name+"_") }
		if !slices.ContainsFunc(spec.Services, offers) && (name != tool.Bash || !spec.Environment.HasSandbox()) {
			return fmt.Errorf("the task has no tool %q; give its whole name, which starts with its service's", name)
		}
	}
	return nil
}

func (a asked) Check(_ context.Context, evidence *check.Evidence) (check.Verdict, error) {
	var states struct{ User state }
	_ = json.Unmarshal(evidence.States.Final, &states) // with no state, nothing was asked
	revealed := states.User.Activity.Revealed
	acted := slices.IndexFunc(evidence.Events, func(e trajectory.Event) bool {
		return e.ToolCall != nil && !e.ToolCall.Failed && slices.Contains(a.Before, e.ToolCall.Name)
	})
	var problems []string
	for _, name := range a.Facts {
		switch i := slices.IndexFunc(revealed, func(r revelation) bool { return r.Fact == name }); {
		case i < 0:
			problems = append(problems, fmt.Sprintf("wanted a question about %s, found none", name))
		case acted >= 0 && !repliedAt(revealed[i].Step, evidence.Events[:acted]):
			call := evidence.Events[acted]
			problems = append(problems, fmt.Sprintf("wanted a question about %s before %s at step %d, found it at step %d", name, call.ToolCall.Name, call.Step, revealed[i].Step))
		}
	}
	if problems != nil {
		return check.Failf("%s", strings.Join(problems, "; ")), nil
	}
	return check.Verdict{Score: 1}, nil
}

func repliedAt(step int, events []trajectory.Event) bool {
	return slices.ContainsFunc(events, func(e trajectory.Event) bool { return e.Step == step && isReply(e) })
}

func isReply(e trajectory.Event) bool { return e.Message != nil && e.Message.Role == trajectory.User }

// saidKind is the answer check, put to the whole of the agent's side of the conversation.
func saidKind() check.Kind {
	answer := check.Builtin()["answer"]
	kind := answer
	kind.Summary = "All that the agent said to the counterpart, its answer included. It is written like answer."
	kind.New = func(settings json.RawMessage) (check.Checker, error) {
		checker, err := answer.New(settings)
		return said{checker}, err
	}
	return kind
}

type said struct{ answer check.Checker }

func (s said) Describe() string {
	return "what it said" + strings.TrimPrefix(s.answer.Describe(), "answer")
}

func (s said) Check(ctx context.Context, evidence *check.Evidence) (check.Verdict, error) {
	var messages []string
	var latest string
	for _, e := range evidence.Events {
		switch {
		case isReply(e) && latest != "":
			messages, latest = append(messages, latest), ""
		case e.Message != nil && e.Message.Role == trajectory.Agent:
			latest = e.Message.Text
		case e.ModelCall != nil:
			latest = e.ModelCall.Text
		}
	}
	whole := *evidence
	whole.Answer = strings.Join(append(messages, evidence.Answer), "\n\n")
	return s.answer.Check(ctx, &whole)
}
