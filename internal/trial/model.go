package trial

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/trajectory"
)

// Prompt records what the agent's model is told besides the conversation.
func (t *Trial) Prompt(prompt trajectory.Prompt) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.record(trajectory.Event{Prompt: &prompt})
}

// CallModel takes a step: it asks the model for its next turn, if the limits allow one.
// An error means that the agent must end.
func (t *Trial) CallModel(caller model.Caller, req model.Request) (model.Reply, error) {
	began, err := t.beginModelCall()
	if err != nil {
		return model.Reply{}, err
	}
	defer t.busy.Done()
	reply, err := caller.Call(t.acting, req)
	t.endModelCall(began, &reply.Record, err)
	t.lookAtClock()
	return reply, context.Cause(t.acting)
}

func (t *Trial) beginModelCall() (time.Time, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch limits, tokens := t.task.Limits, t.spend.Usage.Total(); {
	case limits.Tokens > 0 && tokens >= limits.Tokens:
		t.finish(trajectory.End{Stop: trajectory.TokenLimit, Detail: fmt.Sprintf("it used %d tokens of %d", tokens, limits.Tokens)})
	case limits.Cost > 0 && t.spend.USD >= limits.Cost:
		t.finish(trajectory.End{Stop: trajectory.CostLimit, Detail: fmt.Sprintf("it spent $%.4f of $%g", t.spend.USD, limits.Cost)})
	}
	t.beginStep()
	if err := t.meter.Admit(); err != nil {
		t.endActing(err)
	}
	if t.acting.Err() != nil {
		return time.Time{}, context.Cause(t.acting)
	}
	t.busy.Add(1)
	return t.clock.beginCall(), nil
}

func (t *Trial) endModelCall(began time.Time, call *trajectory.ModelCall, callErr error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.clock.endCall(began, call.Waited)
	t.spend = t.spend.Plus(call.Spend)
	t.record(trajectory.Event{ModelCall: call})
	if err := t.meter.Charge(call); err != nil {
		t.endActing(err)
	}

	refusal, ok := errors.AsType[*model.Error](callErr)
	if !ok {
		return
	}
	switch refusal.Problem {
	case model.Overflow:
		t.finish(trajectory.End{Stop: trajectory.ContextLimit, Detail: refusal.Message})
	case model.Unparsable:
		t.finish(trajectory.End{Stop: trajectory.InvalidFormat, Detail: refusal.Message})
	case model.Denied, model.QuotaSpent:
		t.endActing(refusal)
	default:
		t.finish(trajectory.End{Fault: trajectory.ProviderFault, Detail: refusal.Message})
	}
}
