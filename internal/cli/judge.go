package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/trialbox/trialbox/internal/analysis"
	"github.com/trialbox/trialbox/internal/check"
	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/run"
	"github.com/trialbox/trialbox/internal/task"
)

// seatJudge gives a run the one judge that all its agents share, or refuses tasks that would need one.
func (a *app) seatJudge(runner *run.Runner, catalog *model.Catalog) error {
	plan := runner.Run.Plan
	judged := judgedTasks(runner.Tasks)
	switch {
	case len(judged) == 0:
		return nil
	case plan.Judge == "":
		return errors.New("a model must judge " + someOf(judged) + "; name one with --judge PROVIDER/NAME")
	}
	client, err := catalog.Client(plan.Judge)
	if err != nil {
		return fmt.Errorf("--judge: %w", err)
	}
	if plan.Budget > 0 && !client.Priced() {
		return fmt.Errorf("the judge %s has no price, so --budget cannot be enforced; give it one in %s", plan.Judge, defaultConfig)
	}
	if warning := analysis.JudgeWarning(plan); warning != "" {
		a.say("warning: %s", warning)
	}
	runner.Judge = &run.Judge{Model: client, Store: runner.Store}
	return nil
}

// judgedTasks returns the ids of the tasks that have a judge check.
func judgedTasks(tasks []task.Task) (ids []string) {
	for _, t := range tasks {
		if slices.ContainsFunc(t.Checks, check.NeedsJudge) {
			ids = append(ids, t.ID)
		}
	}
	return ids
}
