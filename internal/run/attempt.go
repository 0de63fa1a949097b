package run

import (
	"context"
	"errors"
	"time"

	"github.com/trialbox/trialbox/internal/store"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/trial"
)

// maxTries is how often a trial, or its grading alone, meets a fault before it is errored.
const maxTries = 3

// attempt runs a trial to its record. Only faults earn another try.
func (r *Runner) attempt(ctx context.Context, s slot) (store.Trial, error) {
	actor := r.Agents[s.Agent]
	spec, err := actor.Fit(*s.task)
	if err != nil {
		return store.Trial{}, err
	}
	if s.errored != nil && s.errored.Fault == trajectory.GraderFault && spec.Grading == task.Sealed {
		return r.gradeAgain(ctx, &spec, s.errored.ID)
	}

	record := store.Trial{ID: store.TrialID(r.Run.ID, s.Key), Run: r.Run.ID, Key: s.Key}
	if s.errored != nil {
		record.Tries = s.errored.Tries
	}
	for range maxTries {
		record.Tries++
		record.Started = time.Now()
		if record.Result, err = r.try(ctx, &spec, s.Agent); err != nil {
			return store.Trial{}, err
		}
		if record.Fault == "" || record.Fault == trajectory.GraderFault {
			break
		}
	}
	return record, nil
}

func (r *Runner) try(ctx context.Context, spec *task.Task, agentName string) (result trial.Result, err error) {
	meter := r.newMeter(ctx, agentName)
	if err := errors.Join(context.Cause(ctx), meter.Admit()); err != nil {
		return result, err
	}
	t, err := r.Host.Start(ctx, spec, meter)
	if err != nil {
		return result, err
	}
	defer t.Close() // a sandbox that will not close spoils no result, and the backend sweeps it

	r.Agents[agentName].Act(t)
	if err := t.Freeze(ctx); err != nil {
		return result, err
	}
	for range maxTries {
		if result, err = t.Grade(ctx); err != nil || result.Fault != trajectory.GraderFault {
			break
		}
	}
	return result, err
}

// gradeAgain mends a grader fault from the stored evidence, without paying for the agent twice.
func (r *Runner) gradeAgain(ctx context.Context, spec *task.Task, id string) (store.Trial, error) {
	record, err := r.Store.FindTrial(ctx, id)
	if err != nil {
		return record, err
	}
	record.Result, err = r.Host.Regrade(ctx, spec, record.Result)
	return record, err
}
