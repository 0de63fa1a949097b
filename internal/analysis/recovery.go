package analysis

import (
	"cmp"
	"maps"
	"slices"

	"github.com/trialbox/trialbox/internal/diagnosis"
	"github.com/trialbox/trialbox/internal/stats"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/trial"
)

// AgentRecovery says how one agent copes with the faults that its tasks inject.
type AgentRecovery struct {
	Agent string `json:"agent"`
	Recovery
	Kinds []KindRecovery `json:"kinds"` // those that fired, in the order of [trajectory.InjectionKinds]
}

// A KindRecovery is about one kind of fault. A trial counts under each kind that it met.
type KindRecovery struct {
	Kind trajectory.InjectionKind `json:"kind"`
	Recovery
}

// A Recovery is about the scored trials in which a fault fired. In its rates, twins are one task.
type Recovery struct {
	Trials   int            `json:"trials"`
	Passed   int            `json:"passed"`
	PassRate stats.Estimate `json:"pass_rate"`

	Faults       int            `json:"faults"` // once for each trial, and only those that leave something to recover
	Recovered    int            `json:"recovered"`
	RecoveryRate stats.Estimate `json:"recovery_rate"`
}

// recoveries leaves out the agents that met no fault, and reads no trial of a task that has none.
func recoveries(s Summary) (all []AgentRecovery) {
	scenarios := faultyScenarios(s.Tasks)
	for _, a := range s.Agents {
		r := AgentRecovery{Agent: a.Name, Recovery: recovery(scenarios, a.Cells, "")}
		if r.Trials == 0 {
			continue
		}
		for _, kind := range trajectory.InjectionKinds() {
			if ofKind := recovery(scenarios, a.Cells, kind); ofKind.Trials > 0 {
				r.Kinds = append(r.Kinds, KindRecovery{kind, ofKind})
			}
		}
		all = append(all, r)
	}
	return all
}

// faultyScenarios returns the indexes of the tasks that have faults, with twins together.
func faultyScenarios(tasks []task.Task) [][]int {
	byName := map[string][]int{}
	for i := range tasks {
		if t := &tasks[i]; len(t.Faults) > 0 {
			name := cmp.Or(t.Tags[task.TwinTag], t.String())
			byName[name] = append(byName[name], i)
		}
	}
	return slices.SortedFunc(maps.Values(byName), slices.Compare)
}

// recovery is about every kind if kind is empty.
func recovery(scenarios [][]int, cells []Cell, kind trajectory.InjectionKind) (r Recovery) {
	var passes, recovered []stats.Tally
	for _, tasks := range scenarios {
		before := r
		for _, i := range tasks {
			for j := range cells[i].Trials {
				t := &cells[i].Trials[j]
				r.count(t.Diagnosis.Injected, kind, t.Outcome == trial.Passed)
			}
		}
		passes = append(passes, stats.Tally{Sum: float64(r.Passed - before.Passed), Attempts: r.Trials - before.Trials})
		recovered = append(recovered, stats.Tally{Sum: float64(r.Recovered - before.Recovered), Attempts: r.Faults - before.Faults})
	}
	r.PassRate = stats.Mean(passes)
	if r.Faults > 0 {
		r.RecoveryRate = stats.Mean(recovered)
	}
	return r
}

func (r *Recovery) count(injected []diagnosis.Injected, kind trajectory.InjectionKind, passed bool) {
	met := false
	for _, fault := range injected {
		if kind != "" && fault.Kind != kind {
			continue
		}
		met = true
		if fault.Recoverable {
			r.Faults++
		}
		if fault.Recovered {
			r.Recovered++
		}
	}
	if met {
		r.Trials++
	}
	if met && passed {
		r.Passed++
	}
}
