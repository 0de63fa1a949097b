package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func pairUp(a, b []Tally) []Pair {
	pairs := make([]Pair, len(a))
	for i := range a {
		pairs[i] = Pair{A: a[i], B: b[i]}
	}
	return pairs
}

func job() []Pair { return pairUp(tallies(agentA, 3), tallies(agentB, 3)) }

// flips makes n tasks with one attempt, of which only B passes some and only A others.
func flips(wins, losses, n int) []Pair {
	return slices.Concat(pairUp(once(0, wins), once(wins, wins)), pairUp(once(losses, n-wins), once(0, n-wins)))
}

func TestPaired(t *testing.T) {
	byCategory := job()
	for i := range byCategory {
		byCategory[i].Cluster = string(rune('a' + i/6))
	}
	threes := tallies(strings.Repeat("3", 30), 3)
	for name, c := range map[string]struct {
		pairs   []Pair
		want    Estimate
		p       float64
		verdict Verdict
	}{
		"repeats":          {job(), Estimate{Value: 0.066667, Low: -0.065706, High: 0.199039, N: 30}, 0.401520, Inconclusive},
		"single attempts":  {flips(8, 2, 30), Estimate{Value: 0.2, Low: -0.014482, High: 0.389482, N: 30}, 0.109375, Inconclusive},
		"single ties":      {flips(0, 0, 30), Estimate{Low: -0.086619, High: 0.086619, N: 30}, 1, Inconclusive},
		"repeated ties":    {pairUp(threes, threes), Estimate{Low: -0.115703, High: 0.115703, N: 30}, 1, Inconclusive},
		"five of five":     {flips(5, 0, 5), Estimate{Value: 1, Low: 0, High: 1, N: 5}, 0.0625, Inconclusive},
		"six of six":       {flips(6, 0, 6), Estimate{Value: 1, Low: 0.291655, High: 1, N: 6}, 0.03125, Better},
		"six of six, lost": {flips(0, 6, 6), Estimate{Value: -1, Low: -1, High: -0.291655, N: 6}, 0.03125, Worse},
		"one task":         {job()[:1], Estimate{Value: 1, Low: -1, High: 1, N: 1}, 1, Inconclusive},
		"no task":          {nil, Estimate{Warnings: []string{"no task was scored on both sides"}}, 1, Inconclusive},
	} {
		got, p := Paired(c.pairs, Alpha)
		near(t, name, got, c.want)
		near(t, name+": p", p, c.p)
		near(t, name+": verdict", VerdictOf(got), c.verdict)
	}
	near(t, "standard error", math.Sqrt(differencesOf(job()).variance), 0.064723)
	near(t, "standard error by category", math.Sqrt(differencesOf(byCategory).variance), 0.091961)
}

func TestUnevenClusters(t *testing.T) {
	pairs := pairUp(once(0, 11), tallies("11111000010", 1))
	for i, cluster := range "aaabbbcccdd" {
		pairs[i].Cluster = string(cluster)
	}
	d := differencesOf(pairs)
	near(t, "mean and standard error", []float64{d.mean, math.Sqrt(d.variance)}, []float64{0.545455, 0.227035})
}

func TestSignFlipAgreesWithCounting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		d := make([]float64, 1+random.IntN(10))
		var sum float64
		for i := range d {
			d[i] = float64(random.IntN(4))/3 - float64(random.IntN(6))/5
			sum += d[i]
		}
		var asFar float64
		for signs := range 1 << len(d) {
			var flipped float64
			for i := range d {
				flipped += d[i] * float64(1-2*(signs>>i&1))
			}
			if math.Abs(flipped) > math.Abs(sum)-negligible {
				asFar++
			}
		}
		near(t, "p", SignFlip(d), asFar/float64(int(1)<<len(d)))
	}
}

func TestSignFlipOnAwkwardInput(t *testing.T) {
	near(t, "no simple fractions", SignFlip([]float64{math.Pi / 4, 1 / math.E, math.Ln2, 1 / math.Phi, 0.1234567}), 0.0625)
	many := slices.Concat(slices.Repeat([]float64{1}, 5100), slices.Repeat([]float64{-1}, 4900))
	near(t, "two standard errors", SignFlip(many), 0.045500)
}

func TestHolm(t *testing.T) {
	near(t, "adjusted", Holm([]float64{.01, .04, .03, .005}), []float64{.03, .06, .06, .02})
	near(t, "capped", Holm([]float64{.6, .7}), []float64{1, 1})
}

func TestNoise(t *testing.T) {
	n := NoiseOf(job())
	near(t, "split", []float64{n.Total, n.WithinA, n.WithinB, n.Between}, []float64{0.125670, 0.155556, 0.177778, 0.014559})
	near(t, "detectable", n.Detectable(), 0.181326)
	near(t, "tasks for 5 points", n.TasksFor(0.05), 395)
	near(t, "attempts for 5 and 15 points", []int{n.AttemptsFor(0.05), n.AttemptsFor(0.15)}, []int{0, 5})

	// The examples in Miller's "Adding Error Bars to Evals".
	near(t, "tasks for 3 points", Noise{Total: 1.0 / 9, tasks: 1, clusters: 1}.TasksFor(0.03), 969)
	for attempts, want := range map[float64]float64{1: 0.132733, 10: 0.075670} {
		near(t, "detectable", Noise{Total: 1.0/9 + 2.0/6/attempts, tasks: 198, clusters: 198}.Detectable(), want)
	}

	ties := NoiseOf(flips(0, 0, 30))
	near(t, "split of single attempts", ties.Split, false)
	near(t, "detectable among ties", ties.Detectable(), 0.261629)
	near(t, "tasks among ties", ties.TasksFor(0.05), 157)
}
