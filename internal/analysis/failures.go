package analysis

import (
	"cmp"
	"slices"

	"github.com/trialbox/trialbox/internal/diagnosis"
	"github.com/trialbox/trialbox/internal/store"
	"github.com/trialbox/trialbox/internal/trial"
)

// Failures say where a run's agents go wrong.
type Failures struct {
	ByAgent []AgentFailures `json:"failures"` // in the run's order
}

// AgentFailures say where one agent goes wrong. Each failed trial counts once, by its primary finding.
type AgentFailures struct {
	Agent     string `json:"agent"`
	Failed    int    `json:"failed"`     // trials
	ModelRead int    `json:"model_read"` // those of them that a model has read

	Layers []LayerCount   `json:"layers"` // one for each of [diagnosis.Layers]
	Groups []FailureGroup `json:"groups"` // the largest first

	// The labels of tasks with at least two scored attempts.
	Flaky         []string `json:"flaky_tasks"`
	AlwaysFailing []string `json:"always_failing_tasks"`

	WeakSlices []WeakSlice  `json:"weak_slices"` // the surest first
	Tools      []ToolErrors `json:"tools"`       // over all scored trials; the surest to err first
	Milestones []Stall      `json:"milestones"`  // the commonest first
}

// A LayerCount is how many failed trials belong to a layer.
type LayerCount struct {
	Layer         diagnosis.Layer `json:"layer"`
	Trials        int             `json:"trials"`
	ModelLabelled int             `json:"model_labelled"` // a part of Trials
}

// A Likeness is what the trials of a group share: a cause, and the tool or else the check that it concerns.
type Likeness struct {
	Cause         diagnosis.Cause `json:"cause"`
	Layer         diagnosis.Layer `json:"layer"`
	Tool          string          `json:"tool,omitempty"`
	Check         string          `json:"check,omitempty"`
	ModelLabelled bool            `json:"model_labelled"`
}

// A FailureGroup is trials that failed alike.
type FailureGroup struct {
	Likeness
	Trials  int    `json:"trials"`
	Tasks   int    `json:"tasks"`
	Example string `json:"example"` // a trial's id
}

func failures(s Summary) Failures {
	all := make([]AgentFailures, len(s.Agents))
	tags := groupByTag(s.Tasks)
	for i, a := range s.Agents {
		failed := failedTrials(a.Cells)
		f := AgentFailures{
			Agent: a.Name, Failed: len(failed), Groups: groupFailures(failed),
			WeakSlices: weakSlices(tags, a.Cells), Tools: toolErrors(a.Cells), Milestones: stalls(failed, s.Labels),
		}
		f.Layers = countLayers(f.Groups)
		f.Flaky, f.AlwaysFailing = unsteadyTasks(s, a.Cells)
		for _, t := range failed {
			if t.Diagnosis.LabelledBy != "" {
				f.ModelRead++
			}
		}
		all[i] = f
	}
	return Failures{all}
}

// failedTrials keeps those of one task together.
func failedTrials(cells []Cell) (failed []*store.Trial) {
	for _, cell := range cells {
		for i := range cell.Trials {
			if cell.Trials[i].Outcome == trial.Failed {
				failed = append(failed, &cell.Trials[i])
			}
		}
	}
	return failed
}

func likenessOf(d diagnosis.Diagnosis) Likeness {
	primary := d.Primary()
	like := Likeness{Cause: primary.Cause, Layer: primary.Cause.Layer(), Tool: primary.Tool, ModelLabelled: primary.ModelLabelled}
	// An agent that ends early fails whichever check comes first.
	endedEarly := slices.Contains([]diagnosis.Cause{diagnosis.Limit, diagnosis.Crash, diagnosis.Loop, diagnosis.GaveUp}, like.Cause)
	if like.Tool == "" && !endedEarly {
		like.Check = d.Check
	}
	return like
}

func groupFailures(failed []*store.Trial) []FailureGroup {
	groups, index := []FailureGroup{}, map[Likeness]int{}
	var latest []*store.Trial // of each group
	for _, t := range failed {
		like := likenessOf(t.Diagnosis)
		i, known := index[like]
		if !known {
			i, index[like] = len(groups), len(groups)
			groups, latest = append(groups, FailureGroup{Likeness: like, Tasks: 1, Example: t.ID}), append(latest, t)
		}
		groups[i].Trials++
		if latest[i].Task != t.Task {
			groups[i].Tasks++
		}
		latest[i] = t
	}
	slices.SortStableFunc(groups, func(a, b FailureGroup) int { return cmp.Or(b.Trials-a.Trials, b.Tasks-a.Tasks) })
	return groups
}

func countLayers(groups []FailureGroup) (counts []LayerCount) {
	for _, layer := range diagnosis.Layers() {
		count := LayerCount{Layer: layer}
		for _, g := range groups {
			if g.Layer != layer {
				continue
			}
			count.Trials += g.Trials
			if g.ModelLabelled {
				count.ModelLabelled += g.Trials
			}
		}
		counts = append(counts, count)
	}
	return counts
}

func unsteadyTasks(s Summary, cells []Cell) (flaky, alwaysFailing []string) {
	flaky, alwaysFailing = []string{}, []string{}
	for i, cell := range cells {
		switch passes, _ := cell.Tallies(); {
		case passes.Attempts < 2:
		case passes.Sum == 0:
			alwaysFailing = append(alwaysFailing, s.Labels[s.Tasks[i].Key])
		case int(passes.Sum) < passes.Attempts:
			flaky = append(flaky, s.Labels[s.Tasks[i].Key])
		}
	}
	return flaky, alwaysFailing
}
