// Package trial is one attempt of one agent at one task.
//
// A trial is passive: it has no loop. Its client starts it, acts through it, freezes it, grades it
// and closes it. Every model call and tool call passes through it, to be recorded and limited.
package trial

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/check"
	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/secret"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/tool"
	"github.com/trialbox/trialbox/internal/trajectory"
)

// A Host is what the trials of one process share.
type Host struct {
	Sandboxes sandbox.Backend
	Blobs     blob.Store
	Checks    check.Kinds
	Env       []string // NAME=value, for every command in a sandbox
	Secrets   secret.Scrubber
}

// A Meter is told of a trial's model calls as they happen. An error from it abandons the trial.
type Meter interface {
	// Admit is asked before each call.
	Admit() error

	// Charge is told of each call, failed ones too. Calls of one trial are told one at a time.
	Charge(call *trajectory.ModelCall) error
}

// ErrOver is returned to an agent whose trial has ended, by a stop or a fault.
var ErrOver = errors.New("the trial is over")

// A Trial is safe for concurrent use until it is frozen.
//
// It ends in one of three ways. A stop is graded. A fault gives an errored result. And a trial is
// abandoned, with no result, when the trouble is the whole run's: an interruption, a spent
// budget or quota, a store that cannot be written.
type Trial struct {
	host  *Host
	task  *task.Task
	meter Meter

	// acting ends when the agent must: its cause is ErrOver, or why the trial is abandoned.
	acting    context.Context
	endActing context.CancelCauseFunc
	busy      sync.WaitGroup // calls under way

	machine  *machine // nil if the task has no sandbox
	tools    []tool.Tool
	before   task.Files
	prepared task.Files

	mu        sync.Mutex
	clock     clock
	events    []trajectory.Event
	steps     int
	spend     trajectory.Spend
	answer    string
	answerCut bool
	external  bool            // the agent is a program, which could call a model unseen
	end       *trajectory.End // nil while the agent may act

	frozen *frozen
}

// Start builds the task's world and starts the agent's clock. If that meets a fault, the trial
// is returned already over. An error means that it was abandoned. The caller closes the trial.
func (h *Host) Start(ctx context.Context, spec *task.Task, meter Meter) (*Trial, error) {
	t := &Trial{host: h, task: spec, meter: meter}
	t.acting, t.endActing = context.WithCancelCause(ctx)
	err := t.prepare(ctx)
	if abandons(ctx, err) {
		return nil, errors.Join(err, t.Close())
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	t.clock.start(time.Duration(spec.Limits.Time), t.lookAtClock)
	t.record(trajectory.Event{Message: &trajectory.Message{Role: trajectory.User, Text: spec.Instruction}})
	if err != nil {
		t.finish(trajectory.End{Fault: trajectory.SandboxFault, Detail: err.Error()})
	}
	return t, nil
}

// Task returns the task, which the caller must not change.
func (t *Trial) Task() *task.Task { return t.task }

// Context is done once the agent must end. Its cause is [ErrOver] unless the trial was abandoned.
func (t *Trial) Context() context.Context { return t.acting }

// Stop ends the agent's part, unless it has ended already.
func (t *Trial) Stop(stop trajectory.Stop, detail string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.finish(trajectory.End{Stop: stop, Detail: detail})
}

// Close frees the trial's sandbox.
func (t *Trial) Close() error {
	t.Stop(trajectory.Cancelled, "")
	t.clock.stop()
	if t.machine == nil {
		return nil
	}
	return t.machine.Close()
}

// finish keeps the first ending. The caller holds t.mu.
func (t *Trial) finish(end trajectory.End) {
	if t.acting.Err() == nil {
		t.end = &end
		t.clock.stop()
		t.endActing(ErrOver)
	}
}

// record appends an event, without secrets. The caller holds t.mu.
func (t *Trial) record(event trajectory.Event) {
	event.At, event.Step = time.Since(t.clock.began), t.steps
	t.events = append(t.events, event.Rewrite(t.host.Secrets.Text))
}

// beginStep counts a turn of the agent, or stops it if it has had them all. The caller holds t.mu.
func (t *Trial) beginStep() {
	if limit := t.task.Limits.Steps; t.steps >= limit {
		t.finish(trajectory.End{Stop: trajectory.StepLimit, Detail: fmt.Sprintf("all %d steps were used", limit)})
	}
	if t.acting.Err() == nil {
		t.steps++
	}
}

// lookAtClock stops an agent whose time is up.
func (t *Trial) lookAtClock() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.clock.expired() {
		t.finish(trajectory.End{Stop: trajectory.TimeLimit, Detail: fmt.Sprintf("its %s were used", t.task.Limits.Time)})
	}
}
