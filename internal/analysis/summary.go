// Package analysis says what a run's trials amount to. Every form of report shows what it finds, and computes nothing more.
package analysis

import (
	"cmp"
	"context"
	"slices"

	"github.com/trialbox/trialbox/internal/store"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
)

// A Summary is the results of one run.
type Summary struct {
	Run    store.Run
	Tasks  []task.Task         // without those that an early decision spared
	Labels map[task.Key]string // see [task.Labels]
	Trials []store.Trial       // by task, agent and attempt, in the run's order
	Agents []Agent             // in the run's order

	JudgeSpend trajectory.Spend

	Verdicts Verdicts
	Failures Failures
	Decision *Decision // nil unless the run was to stop once decided
	Gates    []Gate    // none until [Summary.ApplyGates]

	Counts            // over all agents
	Warnings []string // what a reader must know before trusting the numbers, the gravest first
}

// Load summarizes a stored run.
func Load(ctx context.Context, st *store.Store, run store.Run) (Summary, error) {
	tasks, err := st.Tasks(ctx, run.ID)
	if err != nil {
		return Summary{}, err
	}
	trials, err := st.Trials(ctx, run.ID)
	if err != nil {
		return Summary{}, err
	}
	spend, err := st.Spend(ctx, run.ID)
	if err != nil {
		return Summary{}, err
	}
	return Summarize(run, tasks, trials, spend), nil
}

// Summarize takes a run's trials in any order, and its ledger by agent. It changes neither.
func Summarize(run store.Run, tasks []task.Task, trials []store.Trial, spend map[string]trajectory.Spend) Summary {
	s := Summary{Run: run, Tasks: unspared(run.Plan, tasks), Labels: task.Labels(tasks)}
	var grid [][]Cell
	s.Trials, grid = arrange(run.Plan, s.Tasks, trials)
	groups := groupByTag(s.Tasks)
	for i, spec := range run.Plan.Agents {
		a := summarizeAgent(spec, grid[i], spend[spec.Name])
		a.Slices = slicesOf(groups, grid[i])
		s.Agents = append(s.Agents, a)
		s.Counts = s.plus(a.Counts)
	}
	s.JudgeSpend = spend[store.JudgeAccount]
	s.Decision = s.decide(tasks)
	s.Verdicts, s.Failures = verdicts(s), failures(s)
	s.Warnings = warnings(s)
	return s
}

// arrange returns the trials in order, and the same cut into cells by agent and then by task.
func arrange(plan store.Plan, tasks []task.Task, trials []store.Trial) ([]store.Trial, [][]Cell) {
	type place struct {
		task  task.Key
		agent string
	}
	byPlace := make(map[place][]*store.Trial)
	for i, t := range trials {
		at := place{t.Task, t.Agent}
		byPlace[at] = append(byPlace[at], &trials[i])
	}
	ordered := make([]store.Trial, 0, len(trials)) // never outgrown, so that cells can share it
	grid := make([][]Cell, len(plan.Agents))
	for _, spec := range tasks {
		for i, agent := range plan.Agents {
			here := byPlace[place{spec.Key, agent.Name}]
			slices.SortFunc(here, func(a, b *store.Trial) int { return cmp.Compare(a.Attempt, b.Attempt) })
			start := len(ordered)
			for _, t := range here {
				ordered = append(ordered, *t)
			}
			grid[i] = append(grid[i], Cell{plan.AttemptsOf(agent.Name, spec.Key), slices.Clip(ordered[start:])})
		}
	}
	return ordered, grid
}
