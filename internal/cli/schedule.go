package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/trialbox/trialbox/internal/agent"
	"github.com/trialbox/trialbox/internal/plain"
	"github.com/trialbox/trialbox/internal/run"
	"github.com/trialbox/trialbox/internal/store"
	"github.com/trialbox/trialbox/internal/task"
)

// schedule gives the agents that have their own attempts a place in a new run's plan,
// and takes out the tasks that no agent attempts. A resumed run keeps its plan.
func (a *app) schedule(runner *run.Runner) error {
	plan, isNew := &runner.Run.Plan, runner.Run.ID == ""
	schedule := map[string]map[string]int{}
	var errs []error
	for _, spec := range plan.Agents {
		actor, ok := runner.Agents[spec.Name].(agent.Scheduled)
		if !ok {
			continue
		}
		notices, err := actor.Match(runner.Tasks)
		if err != nil {
			errs = append(errs, fmt.Errorf("agent %s: %w", spec.Name, err))
		}
		if err != nil || !isNew {
			continue
		}
		var skipped []string
		if schedule[spec.Name], skipped = attemptsOf(actor, runner.Tasks); len(skipped) > 0 {
			notices = append(notices, fmt.Sprintf("leaving out %s with no recording: %s", plain.Count(len(skipped), "task"), someOf(skipped)))
		}
		if plan.Attempts > 1 {
			notices = append(notices, "--attempts does not apply; its attempts are its recordings")
		}
		for _, notice := range notices {
			a.say("%s: %s", spec.Name, notice)
		}
	}
	if len(schedule) > 0 {
		plan.Schedule = schedule
		runner.Tasks, plan.LeftOut = attempted(*plan, runner.Tasks)
	}
	return errors.Join(errs...)
}

// attemptsOf returns an agent's part of [store.Plan.Schedule], and the labels of the tasks that are not in it.
func attemptsOf(actor agent.Scheduled, tasks []task.Task) (attempts map[string]int, skipped []string) {
	attempts = map[string]int{}
	labels := task.Labels(tasks)
	for _, t := range tasks {
		if n := actor.Attempts(t.Key); n > 0 {
			attempts[t.String()] = n
		} else {
			skipped = append(skipped, labels[t.Key])
		}
	}
	return attempts, skipped
}

// attempted returns the tasks that some agent attempts, and the labels of the rest.
func attempted(plan store.Plan, tasks []task.Task) (kept []task.Task, leftOut []string) {
	labels := task.Labels(tasks)
	for _, t := range tasks {
		if slices.ContainsFunc(plan.Agents, func(a task.Agent) bool { return plan.AttemptsOf(a.Name, t.Key) > 0 }) {
			kept = append(kept, t)
		} else {
			leftOut = append(leftOut, labels[t.Key])
		}
	}
	return kept, leftOut
}
