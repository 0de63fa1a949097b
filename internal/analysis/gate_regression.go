package analysis

import (
	"cmp"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/plain"
	"github.com/trialbox/trialbox/internal/stats"
)

// An overlap is the tasks on which an agent can be compared with its baseline, and what that leaves out.
type overlap struct {
	pairs    []stats.Pair // with trials that have no score as failures
	labels   []string     // of each pair
	unscored int

	changed []string
	added   int // tasks at which the baseline has no score
	dropped int // tasks of the baseline that the agent does not attempt
}

func (s *Summary) overlap(a Agent, b *Baseline, name string) overlap {
	var o overlap
	for i, t := range s.Tasks {
		cell, before := a.Cells[i], b.passes[name][t.Key]
		switch {
		case cell.Planned == 0:
		case before.Attempts == 0:
			o.added++
		case b.digests[t.Key] != t.Digest():
			o.changed = append(o.changed, s.Labels[t.Key])
		default:
			now, _ := cell.Tallies()
			o.unscored += cell.Planned - now.Attempts
			o.pairs = append(o.pairs, stats.Pair{A: before, B: stats.Tally{Sum: now.Sum, Attempts: cell.Planned}})
			o.labels = append(o.labels, s.Labels[t.Key])
		}
	}
	for _, before := range b.passes[name] {
		o.dropped += min(before.Attempts, 1)
	}
	o.dropped -= len(o.pairs) + len(o.changed)
	return o
}

// noRegression asks whether an agent got worse on exactly the tasks that it shares with the baseline.
func (s *Summary) noRegression(a Agent, b *Baseline, margin float64) Gate {
	name, ok := b.match(a.Name, len(s.Agents))
	if !ok {
		return gate(GateInconclusive, "The baseline has no agent of this name, only %s.", strings.Join(b.agents(), ", "))
	}
	o := s.overlap(a, b, name)
	g := o.judge(margin)
	if name != a.Name {
		g.note("The baseline's agent is %s.", name)
	}
	if len(o.changed) > 0 {
		g.note("It leaves out %s that changed since the baseline: %s.", plain.Count(len(o.changed), "task"), firstFew(o.changed))
	}
	if o.added > 0 {
		g.note("It leaves out %s with no score in the baseline.", plain.Count(o.added, "task"))
	}
	if o.dropped > 0 {
		g.note("It leaves out %s that only the baseline ran.", plain.Count(o.dropped, "task"))
	}
	return g
}

func (o overlap) judge(margin float64) Gate {
	if len(o.pairs) == 0 {
		return gate(GateInconclusive, "No task can be compared with the baseline.")
	}
	r := stats.RegressionOf(o.pairs)
	seen := "On " + plain.Count(len(o.pairs), "shared task") + " the pass rate " + movement(r.Drop)
	var g Gate
	switch {
	case r.AtMost < margin && r.AtMost <= 0:
		g = gate(GatePassed, "%s, and any drop is ruled out.", seen)
	case r.AtMost < margin:
		g = gate(GatePassed, "%s, and a drop beyond the margin of %s is ruled out.", seen, inPoints(margin))
	case o.unscored > 0:
		return gate(GateFailed, "With no score for %s at the shared tasks, a drop cannot be ruled out.", plain.Count(o.unscored, "trial"))
	case r.Significant():
		g = gate(GateFailed, "%s, more than chance explains, and the true drop may be %s, beyond the margin of %s.", seen, inPoints(r.AtMost), inPoints(margin))
		g.note("It fell at %s.", firstFew(o.fallen()))
		return g
	default:
		g = gate(GateInconclusive, "%s, which is too little evidence to rule out a true drop of %s.", seen, inPoints(r.AtMost))
	}
	if catchable := max(r.Catchable, margin); catchable < o.baselineRate() {
		g.note("A run of this size would catch a drop of %s 4 times in 5.", inPoints(catchable))
	} else {
		g.note("A run of this size may miss a drop of any size; add attempts on both sides.")
	}
	return g
}

func movement(drop float64) string {
	switch {
	case inHundredths(drop) == "0":
		return "is level"
	case drop > 0:
		return "fell " + inPoints(drop)
	}
	return "rose " + inPoints(drop)
}

func (o overlap) baselineRate() (rate float64) {
	for _, p := range o.pairs {
		rate += p.A.Sum / float64(p.A.Attempts)
	}
	return rate / float64(len(o.pairs))
}

// fallen returns the labels of the tasks whose pass rate fell, the furthest first.
func (o overlap) fallen() []string {
	var indexes []int
	for i, p := range o.pairs {
		if p.Difference() < 0 {
			indexes = append(indexes, i)
		}
	}
	slices.SortStableFunc(indexes, func(i, j int) int { return cmp.Compare(o.pairs[i].Difference(), o.pairs[j].Difference()) })
	labels := make([]string, len(indexes))
	for i, index := range indexes {
		labels[i] = o.labels[index]
	}
	return labels
}
