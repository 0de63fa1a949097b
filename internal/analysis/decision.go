package analysis

import (
	"slices"

	"github.com/trialbox/trialbox/internal/stats"
	"github.com/trialbox/trialbox/internal/store"
	"github.com/trialbox/trialbox/internal/task"
)

// A Decision is where a run that stops once decided has got to.
type Decision struct {
	Baseline  string        `json:"baseline"` // the run's first agent
	Candidate string        `json:"candidate"`
	Verdict   stats.Verdict `json:"verdict"`

	// Low and High bound the candidate's pass rate less the baseline's, at 95%, whenever the run stops.
	Low  float64 `json:"low"`
	High float64 `json:"high"`

	Tasks   int    `json:"tasks"`    // that the verdict rests on; a few more may have been under way
	OfTasks int    `json:"of_tasks"` // that the run could have used
	Seed    uint64 `json:"seed"`

	SavedTrials int      `json:"saved_trials"`
	SavedUSD    *float64 `json:"saved_usd"` // at the run's mean cost of a trial; nil if that is unknown
}

// unspared returns a run's tasks without those that its decision took out of the plan.
func unspared(plan store.Plan, tasks []task.Task) []task.Task {
	if plan.Seed == 0 {
		return tasks
	}
	return slices.DeleteFunc(slices.Clone(tasks), func(t task.Task) bool { return plan.AttemptsOf(plan.Agents[0].Name, t.Key) == 0 })
}

// decide takes all of the run's tasks, and repeats the test that the run made, as far as its trials have no gap.
func (s *Summary) decide(tasks []task.Task) *Decision {
	plan := s.Run.Plan
	if plan.Seed == 0 || len(s.Agents) != 2 {
		return nil
	}
	index := make(map[task.Key]int, len(s.Tasks))
	for i, t := range s.Tasks {
		index[t.Key] = i
	}
	a, b := s.Agents[0], s.Agents[1]
	var test stats.Sequential
	for _, next := range stats.Order(plan.Seed, len(tasks)) {
		i, planned := index[tasks[next].Key]
		if !planned || len(a.Cells[i].Trials)+len(b.Cells[i].Trials) < 2*plan.Attempts {
			break
		}
		passesA, _ := a.Cells[i].Tallies()
		passesB, _ := b.Cells[i].Tallies()
		test.Add(passesA, passesB, plan.Attempts)
	}

	d := &Decision{
		Baseline: a.Name, Candidate: b.Name, Verdict: test.Verdict(),
		Tasks: test.Tasks(), OfTasks: len(tasks), Seed: plan.Seed,
		SavedTrials: 2*plan.Attempts*len(tasks) - s.Planned,
	}
	d.Low, d.High = test.Bounds()
	if spend := a.Spend.Plus(b.Spend).Plus(s.JudgeSpend).Plus(s.UserSpend); spend.CostKnown() && len(s.Trials) > 0 {
		d.SavedUSD = new(spend.USD * float64(d.SavedTrials) / float64(len(s.Trials)))
	}
	return d
}
