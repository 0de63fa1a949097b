package stats

import (
	"math/rand/v2"
	"testing"
)

func TestEvidence(t *testing.T) {
	var b bet
	var got []float64
	for _, lead := range []float64{1, 0, 1, 1.0 / 3, -1.0 / 3, 1, 2.0 / 3, 1, 0, 1, 1, 2.0 / 3} {
		b.add(lead)
		got = append(got, b.evidence(0))
	}
	near(t, "evidence", got, []float64{1.5, 1.5, 2.33, 2.798333, 2.217402, 3.534601, 5.040663, 8.414614, 8.414614, 14.342694, 24.872116, 37.455157})
	const oneSidedBound = 0.066508
	if b.evidence(oneSidedBound-1e-6) < 1/Alpha || b.evidence(oneSidedBound+1e-6) > 1/Alpha {
		t.Errorf("the evidence against %g is %g, want %g", oneSidedBound, b.evidence(oneSidedBound), 1/Alpha)
	}
}

func TestOrderNeverChanges(t *testing.T) {
	near(t, "order", Order(7, 8), []int{4, 1, 3, 7, 5, 0, 2, 6})
}

func TestSequentialIsTwoSidedAndStaysDecided(t *testing.T) {
	pass, fail := Tally{1, 1}, Tally{0, 1}
	var up, down Sequential
	for range 8 {
		up.Add(fail, pass, 1)
		down.Add(pass, fail, 1)
	}
	for range 50 {
		up.Add(pass, fail, 1)
	}
	near(t, "verdicts", []Verdict{up.Verdict(), down.Verdict()}, []Verdict{Better, Worse})
	near(t, "tasks", []int{up.Tasks(), down.Tasks()}, []int{8, 8})
	low, high := up.Bounds()
	downLow, downHigh := down.Bounds()
	near(t, "mirrored bounds", []float64{-downHigh, -downLow}, []float64{low, high})
	near(t, "evidence at the bound", up.onB.evidence(low), 2/Alpha)
}

func TestSequentialInSimulation(t *testing.T) {
	const runs, tasks = 2000, 300
	flipping := func(onlyB, onlyA float64) world {
		return world{{onlyB, 0, 1}, {onlyA, 1, 0}, {1 - onlyA - onlyB, 1, 1}}
	}
	for _, c := range []struct {
		name      string
		world     world
		attempts  int
		lost      float64 // the chance that a task with a failure of B's has a fault in its place
		mostTasks float64
	}{
		{"15% each way", flipping(0.15, 0.15), 1, 0, tasks},
		{"50% each way", flipping(0.5, 0.5), 1, 0, tasks},
		{"equal and noisy, 3 attempts", world{{1, 0.7, 0.7}}, 3, 0, tasks},
		{"15% each way, and faults hide B's failures", flipping(0.15, 0.15), 1, 0.8, tasks},
		{"25% against 10%", flipping(0.25, 0.10), 1, 0, tasks / 2},
		{"10% against 25%", flipping(0.10, 0.25), 1, 0, tasks / 2},
		{"35% against 5%", flipping(0.35, 0.05), 1, 0, tasks / 6},
	} {
		random := rand.New(rand.NewPCG(3, 4))
		var decided, missed, used float64
		for range runs {
			var test Sequential
			for _, p := range c.world.draw(random, tasks, c.attempts) {
				if random.Float64() < c.lost {
					p.B.Attempts = int(p.B.Sum)
				}
				test.Add(p.A, p.B, c.attempts)
			}
			used += float64(test.Tasks())
			if test.Decided() {
				decided++
			}
			if low, high := test.Bounds(); c.world.truth() < low || c.world.truth() > high {
				missed++
			}
		}
		decided, missed, used = decided/runs, missed/runs, used/runs
		t.Logf("%s: %.1f%% decided, after %.0f tasks on average; the bounds miss %.1f%%", c.name, 100*decided, used, 100*missed)
		if c.world.truth() == 0 && decided > Alpha || missed > Alpha || used > c.mostTasks {
			t.Errorf("%s: want at most 5%% false alarms and misses, and %g tasks", c.name, c.mostTasks)
		}
	}
}
