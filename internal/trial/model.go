package trial

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/trajectory"
)

// Prompt records what the agent's model is told besides the conversation, unless that has not changed.
// The trial keeps the prompt's slices.
func (t *Trial) Prompt(prompt trajectory.Prompt) {
	t.mu.Lock()
	defer t.mu.Unlock()
	number := 1 + slices.IndexFunc(t.prompts, func(known trajectory.Prompt) bool { return reflect.DeepEqual(known, prompt) })
	switch {
	case t.acting.Err() != nil:
	case number == 0:
		t.prompts = append(t.prompts, prompt)
		t.prompt = len(t.prompts)
		t.record(trajectory.Event{Prompt: &prompt})
	case number != t.prompt:
		t.prompt = number
		t.record(trajectory.Event{Prompt: &trajectory.Prompt{SameAs: number}})
	}
}

// Note records what a built-in agent does between its calls.
func (t *Trial) Note(kind trajectory.NoteKind, text string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.record(trajectory.Event{Note: &trajectory.Note{Kind: kind, Text: text}})
}

// CallModel takes a step: it asks the model for its next turn, if the limits allow one. After a
// [*model.Error] of [model.Overflow] the agent may go on with a shorter conversation, and if it ends instead,
// its stop is the context limit. Any other error means that it must end.
func (t *Trial) CallModel(caller model.Caller, req model.Request) (reply model.Reply, err error) {
	over := t.RelayModel(true, func(ctx context.Context) (trajectory.ModelCall, error) {
		reply, err = caller.Call(ctx, req)
		return reply.Record, err
	})
	if over != nil {
		return reply, over
	}
	if refusal, ok := errors.AsType[*model.Error](err); ok && refusal.Problem != model.Overflow {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.finish(endingBy(refusal))
		return reply, context.Cause(t.acting)
	}
	return reply, err
}

// RelayModel makes a model call that the agent wrote itself, if the limits allow one, and records it. A call that
// is not a turn, such as one for embeddings, counts toward tokens and cost but is no step. The error says
// why the agent must end, before the call or after it.
//
// A [*model.Error] from call abandons the trial if no request can succeed. Otherwise the agent may deal with it
// as it likes; but if it ends without another turn having been answered, that error is why it ended.
func (t *Trial) RelayModel(turn bool, call func(context.Context) (trajectory.ModelCall, error)) error {
	if turn {
		t.lookAtMilestones()
	}
	began, err := t.beginModelCall(turn)
	if err != nil {
		return err
	}
	defer t.busy.Done()
	record, err := call(t.acting)
	t.endModelCall(began, turn, &record, err)
	t.lookAtClock()
	return context.Cause(t.acting)
}

func (t *Trial) beginModelCall(turn bool) (time.Time, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch limits, tokens := t.Task.Limits, t.spend.Usage.Total(); {
	case limits.Tokens > 0 && tokens >= limits.Tokens:
		t.finish(trajectory.End{Stop: trajectory.TokenLimit, Detail: fmt.Sprintf("it used %d tokens of %d", tokens, limits.Tokens)})
	case limits.Cost > 0 && t.spend.USD >= limits.Cost:
		t.finish(trajectory.End{Stop: trajectory.CostLimit, Detail: fmt.Sprintf("it spent $%.4f of $%g", t.spend.USD, limits.Cost)})
	}
	if turn {
		t.beginStep()
		t.modelSeen = true
	}
	if err := t.Meter.Admit(); err != nil {
		t.endActing(err)
	}
	if t.acting.Err() != nil {
		return time.Time{}, context.Cause(t.acting)
	}
	t.busy.Add(1)
	return t.clock.beginCall(), nil
}

func (t *Trial) endModelCall(began time.Time, turn bool, call *trajectory.ModelCall, callErr error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.clock.endCall(began, call.Waited)
	t.spend = t.spend.Plus(call.Spend)
	t.record(trajectory.Event{ModelCall: call})
	if err := t.Meter.Charge(call); err != nil {
		t.endActing(err)
	}

	switch refusal, refused := errors.AsType[*model.Error](callErr); {
	case refused && (refusal.Problem == model.Denied || refusal.Problem == model.QuotaSpent):
		t.endActing(refusal)
	case refused && turn:
		t.unanswered = new(endingBy(refusal))
	case callErr == nil && turn:
		t.unanswered, t.lastSaid = nil, ""
		if len(call.Requests) == 0 {
			t.lastSaid = call.Text
		}
		for _, req := range call.Requests {
			t.awaited = append(t.awaited, awaited{req, time.Now()})
		}
	}
}

// endingBy gives a model's error to its owner.
func endingBy(refusal *model.Error) trajectory.End {
	switch refusal.Problem {
	case model.Overflow:
		return trajectory.End{Stop: trajectory.ContextLimit, Detail: refusal.Message}
	case model.Unparsable:
		return trajectory.End{Stop: trajectory.InvalidFormat, Detail: refusal.Message}
	default:
		return trajectory.End{Fault: trajectory.ProviderFault, Detail: refusal.Message}
	}
}
