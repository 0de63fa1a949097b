package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestRegressionIsExact(t *testing.T) {
	for name, c := range map[string]struct {
		pairs       []Pair
		p           float64
		significant bool
	}{
		"McNemar, one-sided":      {flips(2, 8, 30), 0.109375 / 2, false},
		"four tasks lost":         {flips(0, 4, 30), 1.0 / 16, false},
		"five tasks lost":         {flips(0, 5, 30), 1.0 / 32, true},
		"five tasks won":          {flips(5, 0, 30), 1, false},
		"nothing differs":         {flips(0, 0, 30), 1, false},
		"one task breaks":         {pairUp(tallies("3330", 3), tallies("0330", 3)), 1.0 / 20, true},
		"Fisher's tea tasting":    {pairUp(tallies("3", 4), tallies("1", 4)), 17.0 / 70, false},
		"unequal attempts":        {pairUp(tallies("99", 9), tallies("00", 1)), 1.0 / 100, true},
		"beyond the exact method": {flips(2440, 2560, 5000), 0.046191, true},
	} {
		r := RegressionOf(c.pairs)
		if math.Abs(r.P-c.p) > 1e-5 || r.Significant() != c.significant {
			t.Errorf("%s: p = %g, significant = %t; want %g, %t", name, r.P, r.Significant(), c.p, c.significant)
		}
	}
}

func TestRunsThatAgreeStillLeaveRoomForADrop(t *testing.T) {
	for _, attempts := range []int{1, 3, 9} {
		same := tallies(strings.Repeat("0", 30), attempts)
		r := RegressionOf(pairUp(same, same))
		// A drop of this size leaves every trial as it was one time in twenty.
		unseen := 1 - math.Pow(Alpha, 1/float64(30*attempts))
		if r.AtMost < unseen || r.AtMost > 1.3*unseen {
			t.Errorf("with %d attempts the bound is %g; want a little over %g", attempts, r.AtMost, unseen)
		}
	}
}

// A taskSet is the chance of passing each of some fixed tasks.
type taskSet []float64

func chances(tasks int, cycle ...float64) taskSet { return slices.Repeat(cycle, tasks/len(cycle)) }

func (s taskSet) run(random *rand.Rand, attempts int) []Tally {
	passes := make([]Tally, len(s))
	for i, chance := range s {
		passes[i].Attempts = attempts
		for range attempts {
			if random.Float64() < chance {
				passes[i].Sum++
			}
		}
	}
	return passes
}

// weakened loses a share of every task's passes, so that the pass rate falls by drop.
func (s taskSet) weakened(drop float64) taskSet {
	var sum float64
	for _, chance := range s {
		sum += chance
	}
	weak := make(taskSet, len(s))
	for i, chance := range s {
		weak[i] = chance * (1 - drop*float64(len(s))/sum)
	}
	return weak
}

// broken loses whole tasks instead.
func (s taskSet) broken(drop float64) taskSet {
	weak, left := slices.Clone(s), drop*float64(len(s))
	for i := range weak {
		lost := min(weak[i], left)
		weak[i], left = weak[i]-lost, left-lost
	}
	return weak
}

func TestRegressionInSimulation(t *testing.T) {
	const runs = 4000
	for _, c := range []struct {
		name     string
		tasks    taskSet
		attempts int
	}{
		{"30 × 3, noisy", chances(30, 0.4, 0.6, 0.7, 0.85, 0.95), 3},
		{"30 × 10, noisy", chances(30, 0.4, 0.6, 0.7, 0.85, 0.95), 10},
		{"30 × 1, noisy", chances(30, 0.4, 0.6, 0.7, 0.85, 0.95), 1},
		{"200 × 1, noisy", chances(200, 0.4, 0.6, 0.7, 0.85, 0.95), 1},
		{"30 × 3, nearly deterministic", chances(30, 0.98, 0.98, 0.98, 0.98, 0.02), 3},
		{"30 × 1, nearly deterministic", chances(30, 0.98, 0.98, 0.98, 0.98, 0.02), 1},
		{"30 × 3, deterministic", chances(30, 1, 1, 1, 1, 0), 3},
	} {
		random := rand.New(rand.NewPCG(1, 2))
		mean := func(after taskSet, of func(Regression) float64) (mean float64) {
			for range runs {
				mean += of(RegressionOf(pairUp(c.tasks.run(random, c.attempts), after.run(random, c.attempts)))) / runs
			}
			return mean
		}
		share := func(after taskSet, holds func(Regression) bool) float64 {
			return mean(after, func(r Regression) float64 { return map[bool]float64{true: 1}[holds(r)] })
		}
		alarms := share(c.tasks, Regression.Significant)
		claim := mean(c.tasks, func(r Regression) float64 { return r.Catchable })
		spread, whole := share(c.tasks.weakened(claim), Regression.Significant), share(c.tasks.broken(claim), Regression.Significant)
		var missed float64
		for _, drop := range []float64{0.05, 0.2} {
			missed = max(missed, share(c.tasks.weakened(drop), func(r Regression) bool { return r.AtMost < drop }))
		}
		t.Logf("%s: %.1f%% false alarms; claims %.0f points, and catches %.0f%% if spread, %.0f%% in whole tasks; the bound misses %.1f%%",
			c.name, 100*alarms, 100*claim, 100*spread, 100*whole, 100*missed)
		if alarms > Alpha || min(spread, whole) < 0.8 || missed > Alpha {
			t.Errorf("%s: want at most 5%% false alarms and misses, and at least 80%% caught", c.name)
		}
	}
}
