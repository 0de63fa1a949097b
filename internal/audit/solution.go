package audit

import (
	"context"
	"slices"

	"github.com/trialbox/trialbox/internal/check"
	"github.com/trialbox/trialbox/internal/service/inject"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/trial"
)

// A reference is a trial in which the solution passed.
type reference struct {
	trial  *trial.Trial // frozen and closed
	result trial.Result
}

// trySolution wants the solution to pass each time, from a fresh state.
func (e *exam) trySolution(ctx context.Context) error {
	if slices.ContainsFunc(e.spec.Stages(), func(stage *task.Task) bool { return stage.Solution == nil }) {
		e.report(Solution, Error, "Add a solution: a shell script whose output is the answer, or a list such as [{say: TEXT}].",
			"there is no solution, so nothing shows that the task can be done")
		return nil
	}
	var passed reference
	var failures []string
	for attempt := 1; attempt <= e.auditor.Repeats; attempt++ {
		t, result, err := e.attemptNumber(ctx, attempt, solve)
		if err != nil {
			return err
		}
		if e.reportCrashes(result, Error, "the solution") {
			return errBroken
		}
		graded, err := e.consultJudge(ctx, result)
		switch {
		case err != nil:
			return err
		case graded.Outcome != trial.Passed:
			failures = append(failures, graded.Reason+e.inAttempt(attempt))
		case attempt == 1:
			passed = reference{t, result}
		}
	}

	switch len(failures) {
	case 0:
		e.reference = &passed
		e.reportFaults(passed.trial.Evidence().Events)
		if i := slices.IndexFunc(passed.result.Checks, func(c check.Result) bool { return !c.Passed }); i >= 0 {
			missed := passed.result.Checks[i]
			e.report(Solution, Note, "Have the solution meet it, to show that a full score can be had.",
				"the solution misses the optional check %q: %s", missed.Name, missed.Message)
		}
	case e.auditor.Repeats:
		e.report(Solution, Error, "Mend the solution or the check. To see the whole trial, run the task with --agent oracle.",
			"the solution fails: %s", failures[0])
	default:
		e.report(Solution, Error, "Take chance out of the setup, the solution and the checks: fix seeds, dates and orders, and wait for events instead of sleeping.",
			"the solution fails in %d of %d trials: %s", len(failures), e.auditor.Repeats, failures[0])
	}
	return nil
}

// reportFaults finds a change that could not be made, and each fault that leaves nothing to chance and that the solution never met.
func (e *exam) reportFaults(events []trajectory.Event) {
	if i := slices.IndexFunc(events, inject.IsFailedChange); i >= 0 {
		e.report(Solution, Error, "Mend the fault's change.", "the solution's trial %s", events[i].Injection.Detail)
	}
	for i, fault := range e.spec.Faults {
		fired := slices.ContainsFunc(events, func(event trajectory.Event) bool { return event.Injection != nil && event.Injection.Fault == i })
		if !fired && fault.Chance == 0 {
			e.report(Solution, Note, "See that its on and after suit the calls that the work takes.", "the solution never meets fault %d", i+1)
		}
	}
}

// reportCrashes reports whether a check misbehaved. It makes a finding of the task's first.
func (e *exam) reportCrashes(result trial.Result, severity Severity, on string) bool {
	i := slices.IndexFunc(result.Checks, func(c check.Result) bool { return c.Flagged })
	if i >= 0 && !slices.ContainsFunc(e.findings, func(f Finding) bool { return f.Probe == Crash }) {
		e.report(Crash, severity, "Have the check give a score whatever it finds, missing or malformed work included. A script prints its scores and exits 0.",
			"the check %q crashes on %s: %s", result.Checks[i].Name, on, result.Checks[i].Message)
	}
	return i >= 0
}
