package trial_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/trial"
)

func chatTask(limits task.Limits) task.Task {
	return task.Task{Environment: task.Environment{Image: task.NoImage}, Limits: limits, Checks: []task.Check{answerIs("done")}}
}

// slowModel waits for its provider, then thinks, and charges 100 tokens and a cent.
func slowModel(waits, thinks time.Duration) model.Caller {
	return callerFunc(func(context.Context) (model.Reply, error) {
		time.Sleep(waits + thinks)
		spend := trajectory.Spend{Calls: 1, Usage: trajectory.Usage{Fresh: 90, Output: 10}, USD: 0.01}
		return model.Reply{Record: trajectory.ModelCall{Spend: spend, Waited: waits, Duration: thinks}}, nil
	})
}

// askThenAnswer calls the model n times, if it may.
func askThenAnswer(caller model.Caller, n int) func(*trial.Trial) {
	return func(attempt *trial.Trial) {
		for range n {
			if _, err := attempt.CallModel(caller, model.Request{}); err != nil {
				return
			}
		}
		_, _ = attempt.Speak("done")
	}
}

func TestLimitsStopAnAgent(t *testing.T) {
	for _, c := range []struct {
		limits task.Limits
		stop   trajectory.Stop
		steps  int
	}{
		{task.Limits{Steps: 5}, trajectory.Finished, 5},
		{task.Limits{Steps: 4}, trajectory.StepLimit, 4},
		{task.Limits{Tokens: 250}, trajectory.TokenLimit, 3},
		{task.Limits{Cost: 0.015}, trajectory.CostLimit, 2},
		{task.Limits{Time: task.Duration(2500 * time.Millisecond)}, trajectory.TimeLimit, 3},
	} {
		synctest.Test(t, func(t *testing.T) {
			got := play(t, bareHost(t), chatTask(c.limits), askThenAnswer(slowModel(0, time.Second), 5))
			if got.Stop != c.stop || got.Steps != c.steps || got.Spend.Calls != c.steps || (got.Outcome == trial.Passed) != (c.stop == trajectory.Finished) {
				t.Errorf("with %+v: %+v, want %s after %d steps", c.limits, got.Summary, c.stop, c.steps)
			}
		})
	}
}

func TestWaitingForAProviderIsNotTheAgentsTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limits := task.Limits{Time: task.Duration(3 * time.Second)}
		got := play(t, bareHost(t), chatTask(limits), askThenAnswer(slowModel(6*time.Second, time.Second), 2))
		if got.Outcome != trial.Passed || got.Elapsed != 2*time.Second || got.Waited != 12*time.Second {
			t.Errorf("got %+v, want a pass in 2s after 12s of waiting", got.Summary)
		}
	})
}

func TestWaitsThatOverlapCountOnceAndTheClockRunsOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		got := play(t, bareHost(t), chatTask(task.Limits{Time: task.Duration(3 * time.Second)}), func(attempt *trial.Trial) {
			var calls sync.WaitGroup
			for range 3 {
				calls.Go(func() { _, _ = attempt.CallModel(slowModel(6*time.Second, 0), model.Request{}) })
			}
			calls.Wait()
			<-attempt.Context().Done()
		})
		if got.Stop != trajectory.TimeLimit || got.Elapsed != 3*time.Second || got.Waited != 6*time.Second {
			t.Errorf("got %+v, want the time limit at 3s after 6s of waiting", got.Summary)
		}
	})
}

func failingModel(problem model.Problem) model.Caller {
	return callerFunc(func(context.Context) (model.Reply, error) {
		return model.Reply{}, &model.Error{Problem: problem, Message: "no"}
	})
}

func TestEachModelErrorHasItsOwner(t *testing.T) {
	ask := func(problem model.Problem) trial.Result {
		return play(t, bareHost(t), chatTask(task.Limits{}), askThenAnswer(failingModel(problem), 1))
	}
	wantEnding(t, ask(model.Overflow), trial.Failed, trajectory.ContextLimit, "")
	wantEnding(t, ask(model.Unparsable), trial.Failed, trajectory.InvalidFormat, "")
	for _, problem := range []model.Problem{model.Throttled, model.Unavailable, model.Rejected} {
		wantEnding(t, ask(problem), trial.Errored, "", trajectory.ProviderFault)
	}

	for _, problem := range []model.Problem{model.Denied, model.QuotaSpent} {
		attempt, err := bareHost(t).Start(t.Context(), trial.Order{Task: new(chatTask(task.Limits{}).WithDefaults()), Meter: noMeter{}})
		if err != nil {
			t.Fatal(err)
		}
		askThenAnswer(failingModel(problem), 1)(attempt)
		if cause, ok := errors.AsType[*model.Error](attempt.Freeze(t.Context())); !ok || cause.Problem != problem {
			t.Errorf("%s did not abandon the trial: %v", problem, cause)
		}
		attempt.Close()
	}
}
