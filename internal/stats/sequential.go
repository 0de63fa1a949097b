package stats

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Order returns the order in which a [Sequential] test takes n tasks. Stored runs rely on its never changing.
func Order(seed uint64, n int) []int { return rand.New(rand.NewPCG(seed, 0)).Perm(n) }

// A Sequential test compares two agents' pass rates, and may be asked after every task. However long it goes on,
// it finds a difference where there is none at most [Alpha] of the time. The zero value is ready for use.
//
// It bets on each agent, and is decided when one stake has grown 2/Alpha-fold (Ville's inequality).
type Sequential struct {
	onA, onB bet
	tasks    int
	decided  bool
}

// Add takes the next task, in an order that does not depend on the results: the tallies of passes, and the
// attempts planned for each agent. Once the test is decided, it ignores further tasks.
//
// An attempt with no score counts against whichever agent is bet on. Faults can therefore delay a verdict
// but never cause one, whatever they depend on, and scoring the attempt later cannot undo one.
func (s *Sequential) Add(a, b Tally, planned int) {
	if s.decided {
		return
	}
	lead := func(of, over Tally) float64 {
		return (of.Sum - over.Sum - float64(planned-over.Attempts)) / float64(planned)
	}
	s.tasks++
	s.onA.add(lead(a, b))
	s.onB.add(lead(b, a))
	s.decided = s.Verdict() != Inconclusive
}

// Verdict says how B stands to A so far.
func (s *Sequential) Verdict() Verdict {
	switch {
	case s.onB.refutes(0):
		return Better
	case s.onA.refutes(0):
		return Worse
	}
	return Inconclusive
}

// Decided reports whether one agent has been shown to be better.
func (s *Sequential) Decided() bool { return s.decided }

// Tasks is the number of tasks that the test rests on.
func (s *Sequential) Tasks() int { return s.tasks }

// Bounds returns a 95% interval for B's pass rate less A's, which holds whenever the test is stopped.
// It excludes zero just when the test is decided.
func (s *Sequential) Bounds() (low, high float64) { return s.onB.leastLead(), -s.onA.leastLead() }

// A bet holds one agent's leads over the other, each from -1 to 1. Few of them differ, so they are counted.
type bet struct{ leads, counts []float64 }

func (b *bet) add(lead float64) {
	if i := slices.Index(b.leads, lead); i >= 0 {
		b.counts[i]++
		return
	}
	b.leads, b.counts = append(b.leads, lead), append(b.counts, 1)
}

// evidence is what a stake of 1 has become, against the claim that the mean lead is at most some value above -1.
// It is split evenly among gamblers who each risk a fixed share of what they have on every task.
func (b *bet) evidence(against float64) (wealth float64) {
	shares := [...]float64{0.1, 0.3, 0.5, 0.7, 0.9}
	for _, share := range shares {
		var growth float64
		for i, lead := range b.leads {
			growth += b.counts[i] * math.Log1p(share*(lead-against)/(1+against))
		}
		wealth += math.Exp(growth) / float64(len(shares))
	}
	return wealth
}

func (b *bet) refutes(lead float64) bool { return b.evidence(lead) >= 2/Alpha }

// leastLead is the largest mean lead that is refuted, or -1.
func (b *bet) leastLead() float64 {
	refuted, open := -1.0, 1.0
	for range 40 {
		if middle := (refuted + open) / 2; b.refutes(middle) {
			refuted = middle
		} else {
			open = middle
		}
	}
	return refuted
}
