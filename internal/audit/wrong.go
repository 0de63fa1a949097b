package audit

import (
	"context"

	"github.com/trialbox/trialbox/internal/agent"
	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/trial"
)

// tryWrongSolutions wants each to fail, with the values of every attempt that is tried, and by a check rather than by a limit.
func (e *exam) tryWrongSolutions(ctx context.Context) error {
	for attempt := 1; attempt <= min(e.auditor.Repeats, 1+len(e.spec.Variants)); attempt++ {
		for _, wrong := range e.spec.Attempt(attempt).Wrong {
			_, result, err := e.attemptNumber(ctx, attempt, func(_ context.Context, t *trial.Trial) error {
				agent.Follow(t, wrong.Solution)
				return nil
			})
			if err == nil && result.Outcome == trial.Passed && e.lacksJudge() {
				continue
			}
			if err == nil {
				result, err = e.consultJudge(ctx, result)
			}
			switch {
			case err != nil:
				return err
			case result.Outcome == trial.Passed:
				e.report(Wrong, Error, "Add a check that catches this mistake. If the task has values, see that none of them makes it harmless.",
					"the wrong solution %q passes%s", wrong.Why, e.inAttempt(attempt))
			case result.Stop != trajectory.Finished:
				e.report(Wrong, Note, "Have it end by itself, to show that the checks catch its mistake.",
					"the wrong solution %q is stopped by %s", wrong.Why, result.Stop)
			}
			e.reportCrashes(result, Note, "a wrong solution")
		}
	}
	return nil
}
