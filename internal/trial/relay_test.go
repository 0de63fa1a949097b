package trial_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/trial"
)

func TestWhoOwnsAProgramsEndAfterAFailedCall(t *testing.T) {
	type call struct {
		model   string
		problem model.Problem
	}
	after := func(stop trajectory.Stop, answer string, calls ...call) trial.Result {
		return play(t, bareHost(t), chatTask(task.Limits{}), func(attempt *trial.Trial) {
			for _, c := range calls {
				var err error
				if c.problem != "" {
					err = &model.Error{Problem: c.problem}
				}
				_ = turn(attempt, trajectory.ModelCall{Model: c.model}, err)
			}
			attempt.StopWith(answer, stop, "")
		})
	}
	fine, down, side := call{"main", ""}, call{"main", model.Unavailable}, call{"side", ""}
	const crashed, finished = trajectory.Crashed, trajectory.Finished
	wantEnding(t, after(crashed, "", fine, down), trial.Errored, "", trajectory.ProviderFault)
	wantEnding(t, after(crashed, "", down, side), trial.Errored, "", trajectory.ProviderFault)
	wantEnding(t, after(finished, "Sorry, no model.", down), trial.Errored, "", trajectory.ProviderFault)
	wantEnding(t, after(crashed, "", fine, call{"main", model.Denied}), trial.Errored, "", trajectory.ProviderFault)
	wantEnding(t, after(crashed, "", fine, call{"main", model.Overflow}), trial.Failed, trajectory.ContextLimit, "")
	wantEnding(t, after(crashed, "", down, fine), trial.Failed, crashed, "")
	wantEnding(t, after(finished, "wrong", fine, down), trial.Failed, finished, "")
	wantEnding(t, after(finished, "done", fine, down), trial.Passed, finished, "")
}

// inParallel keeps calling from several goroutines that start a moment apart, until the trial is over.
func inParallel(goroutines int, caller model.Caller) func(*trial.Trial) {
	return func(attempt *trial.Trial) {
		var callers sync.WaitGroup
		for range goroutines {
			callers.Go(func() {
				for attempt.RelayModel(false, func(ctx context.Context) (trajectory.ModelCall, error) {
					reply, err := caller.Call(ctx, model.Request{})
					return reply.Record, err
				}) == nil {
					continue
				}
			})
			time.Sleep(10 * time.Millisecond)
		}
		callers.Wait()
	}
}

func TestOverlappingCallsEscapeNoLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		got := play(t, bareHost(t), chatTask(task.Limits{Time: task.Duration(4 * time.Second)}), inParallel(2, slowModel(0, time.Second)))
		if got.Stop != trajectory.TimeLimit || got.Elapsed > 5*time.Second+10*time.Millisecond {
			t.Errorf("%s after %s, want the time limit within one call of 4s", got.Stop, got.Elapsed)
		}

		var calls atomic.Int32
		counted := callerFunc(func(ctx context.Context) (model.Reply, error) {
			calls.Add(1)
			return slowModel(0, time.Second).Call(ctx, model.Request{})
		})
		if got = play(t, bareHost(t), chatTask(task.Limits{Tokens: 50}), inParallel(20, counted)); got.Stop != trajectory.TokenLimit || calls.Load() != 4 {
			t.Errorf("%s after %d calls, want the token limit after 4", got.Stop, calls.Load())
		}
	})
}

func TestACallMadeWhileTheReplyArrivesIsNotAwaited(t *testing.T) {
	play(t, bareHost(t), chatTask(task.Limits{}), func(attempt *trial.Trial) {
		_ = attempt.RelayModel(true, func(context.Context) (trajectory.ModelCall, error) {
			_, _ = attempt.CallTool(trajectory.ToolRequest{Name: "look", Arguments: "{}"})
			return trajectory.ModelCall{Requests: []trajectory.ToolRequest{{ID: "1", Name: "mcp_look"}, {ID: "2", Name: "mcp_look"}}}, nil
		})
		if got := attempt.Awaited(); len(got) != 1 || got[0].ID != "2" {
			t.Errorf("awaiting %v, want the second request alone", got)
		}
	})
}
