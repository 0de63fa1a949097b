package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/trialbox/trialbox/internal/analysis"
	"github.com/trialbox/trialbox/internal/store"
	"github.com/trialbox/trialbox/internal/trial"
)

// flips lists the tasks at which each candidate and the baseline differ, the greatest losses first.
func (c *comment) flips(s analysis.Summary) {
	type flip struct {
		analysis.Flip
		agent string
	}
	var all []flip
	for _, v := range s.Verdicts.Comparisons {
		for _, f := range s.Flipped(v) {
			all = append(all, flip{f, v.Candidate.Agent})
		}
	}
	slices.SortStableFunc(all, func(a, b flip) int { return cmp.Compare(a.Difference, b.Difference) })
	passed := func(s analysis.FlipSide) string {
		return fmt.Sprintf("%d of %d, %s", s.Passed, s.Scored, code(s.Trial))
	}
	c.foldedTable("Tasks that flipped", []string{"Task", "Candidate", "Baseline passed", "Candidate passed"}, len(all), func(i int) []string {
		return []string{code(all[i].Task), code(all[i].agent), passed(all[i].Baseline), passed(all[i].Candidate)}
	})
}

func (c *comment) failureFacts(failures analysis.Failures) {
	var rows [][]string
	for _, f := range failures.ByAgent {
		if f.Failed == 0 {
			continue
		}
		for _, fact := range factsOf(f) {
			rows = append(rows, []string{code(f.Agent), fact.label, code(fact.text)})
		}
	}
	c.foldedTable("Where agents fail", []string{"Agent", "About", "Finding"}, len(rows), func(i int) []string { return rows[i] })
}

func (c *comment) failureGroups(failures analysis.Failures) {
	type group struct {
		analysis.FailureGroup
		agent string
	}
	var all []group
	for _, f := range failures.ByAgent {
		for _, g := range f.Groups {
			all = append(all, group{g, f.Agent})
		}
	}
	slices.SortStableFunc(all, func(a, b group) int { return b.Trials - a.Trials })
	c.foldedTable("Groups of like failures", []string{"Agent", "Trials", "Tasks", "Cause", "About", "Example"}, len(all), func(i int) []string {
		g, cause := all[i], all[i].Cause.Words()
		if g.ModelLabelled {
			cause += " (" + modelLabelled + ")"
		}
		return []string{code(g.agent), strconv.Itoa(g.Trials), strconv.Itoa(g.Tasks), prose(cause), code(cmp.Or(g.Tool, g.Check)), code(g.Example)}
	})
}

func (c *comment) trials(s analysis.Summary, title string, outcome trial.Outcome) {
	all := withOutcome(s.Trials, outcome)
	c.foldedTable(title, []string{"Trial", "Task", "Agent", "Attempt", "Reason"}, len(all), func(i int) []string {
		t := all[i]
		return []string{code(t.ID), code(s.Labels[t.Task]), code(t.Agent), strconv.Itoa(t.Attempt), code(t.Reason)}
	})
}

// withOutcome puts every first attempt before any second, so that one task cannot fill a list.
func withOutcome(trials []store.Trial, outcome trial.Outcome) []*store.Trial {
	var all []*store.Trial
	for i := range trials {
		if trials[i].Outcome == outcome {
			all = append(all, &trials[i])
		}
	}
	slices.SortStableFunc(all, func(a, b *store.Trial) int { return a.Attempt - b.Attempt })
	return all
}
