package react

import (
	"errors"
	"fmt"
	"strings"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/trial"
)

// leastStepsToPlan leaves a step to act and a step to answer.
const leastStepsToPlan = 3

// A loop is the agent at work in one trial. An error from any of its methods means that the trial is over.
type loop struct {
	react

	trial        *trial.Trial
	prompt       trajectory.Prompt
	conversation conversation
	validator    *validator // nil if that part is off
	subtasks     *subtasks  // likewise

	// What outlives a conversation.
	dialogue []string // with the counterpart
	plan     string
	summary  string // of the conversations before this one
	draft    string // the answer that is being verified

	planning  bool // the next reply is a plan
	reminded  bool // that the plan comes first
	verifying bool
	detoured  bool // some step has gone to a part or to compaction
}

func (r react) begin(t *trial.Trial, tools []trajectory.Tool) *loop {
	r.model = &viewer{model: r.model, blind: !on(r.settings.Images)}
	l := &loop{react: r, trial: t, prompt: r.settings.prompt(tools, t.Task.Counterpart != nil)}
	if r.parts.subtasks && t.StepsLeft() >= leastStepsToPlan {
		l.subtasks = newSubtasks(tools)
		tools = append(tools, l.subtasks.tool)
		l.prompt.Tools = append(l.prompt.Tools, l.subtasks.tool)
	}
	if r.parts.validate {
		l.validator = newValidator(tools, r.parts.retries)
	}
	l.planning = r.parts.plan && t.StepsLeft() >= leastStepsToPlan
	l.open(t.Task.Instruction)
	return l
}

// open starts a conversation, with the guidance that is in force.
func (l *loop) open(text string) {
	l.trial.Prompt(l.prompt)
	l.conversation.start(l.prompt, text)
	if l.subtasks != nil {
		l.guide(fmt.Sprintf(askToTrack, l.subtasks.tool.Name))
	}
	switch {
	case l.planning:
		l.guide(askForPlan)
	case l.verifying:
		l.guide(askToVerify)
	}
}

func (l *loop) run() {
	for l.step() == nil {
		if l.verifying && l.trial.StepsLeft() == 0 {
			_, _ = l.trial.Speak(l.draft) // no reply is to come, so this ends the trial
			return
		}
	}
}

// step asks the model for a turn, and does what that calls for.
func (l *loop) step() error {
	if err := l.makeRoom(); err != nil {
		return err
	}
	if l.detoured && l.trial.StepsLeft() == 1 && !l.conversation.paused() {
		l.guide(lastStep)
	}
	reply, err := l.ask(l.prompt, l.conversation.turns)
	if overflowed(err) {
		return l.compact(err.Error())
	} else if err != nil {
		return err
	}
	l.conversation.addReply(reply)

	switch call := reply.Record; {
	case len(call.Requests) > 0:
		return l.act(call)
	case call.Finish == trajectory.FinishPaused:
		return nil
	case l.planning && call.Finish != trajectory.FinishRefused && l.trial.StepsLeft() > 0:
		l.plan, l.planning, l.detoured = call.Text, false, true
		l.guide(followPlan)
		return nil
	default:
		return l.speak(call)
	}
}

func (l *loop) ask(prompt trajectory.Prompt, turns []model.Turn) (model.Reply, error) {
	return l.trial.CallModel(l.model, model.Request{System: prompt.System, Tools: prompt.Tools, Turns: turns, Sampling: l.settings.Sampling})
}

// speak passes a reply on, unless it is an answer that has yet to be verified.
func (l *loop) speak(call trajectory.ModelCall) error {
	text, whole := call.Text, call.Finish != trajectory.FinishLength
	refused := call.Finish == trajectory.FinishRefused
	switch {
	case l.verifying:
		if !whole || refused || blank(text) {
			text = l.draft
		}
	case !whole:
		l.trial.StopWith(text, trajectory.TokenLimit, "the model's reply was cut at its length limit")
		return trial.ErrOver
	case l.parts.verify && !refused && !l.trial.WillReply() && l.trial.StepsLeft() > 0:
		l.draft, l.verifying = text, true
		l.trial.Draft(text)
		l.guide(askToVerify)
		return nil
	}
	heard, err := l.trial.Speak(text)
	if err != nil {
		return err
	}
	l.dialogue = append(l.dialogue, "You: "+shorten(text, leastEntry), "User: "+heard)
	l.conversation.addUser(heard)
	return nil
}

// guide tells the model something in the user's name.
func (l *loop) guide(text string) {
	l.trial.Note(trajectory.Guidance, text)
	l.conversation.addGuidance(text)
}

func (l *loop) stop(stop trajectory.Stop, detail string) error {
	l.trial.Stop(stop, detail)
	return trial.ErrOver
}

func overflowed(err error) bool {
	refusal, ok := errors.AsType[*model.Error](err)
	return ok && refusal.Problem == model.Overflow
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }
