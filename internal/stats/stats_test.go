package stats

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// Passes out of three attempts at thirty tasks, by two agents.
const (
	agentA = "020012233333233323231132332222"
	agentB = "322023333332332332322322122222"
)

func tallies(passes string, attempts int) []Tally {
	var tasks []Tally
	for _, digit := range passes {
		tasks = append(tasks, Tally{float64(digit - '0'), attempts})
	}
	return tasks
}

func once(passed, tasks int) []Tally {
	return tallies(strings.Repeat("1", passed)+strings.Repeat("0", tasks-passed), 1)
}

func near[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-6)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestMean(t *testing.T) {
	for name, c := range map[string]struct {
		tasks []Tally
		want  Estimate
	}{
		"0 of 10":         {once(0, 10), Estimate{Value: 0, Low: 0, High: 0.277533, N: 10}},
		"8 of 10":         {once(8, 10), Estimate{Value: 0.8, Low: 0.490162, High: 0.943318, N: 10}},
		"27 of 30":        {once(27, 30), Estimate{Value: 0.9, Low: 0.743789, High: 0.965400, N: 30}},
		"30 of 30":        {once(30, 30), Estimate{Value: 1, Low: 0.886487, High: 1, N: 30}},
		"repeats":         {tallies(agentA, 3), Estimate{Value: 0.711111, Low: 0.584913, High: 0.811318, N: 30}},
		"repeats agree":   {tallies("5555555500", 5), Estimate{Value: 0.8, Low: 0.490162, High: 0.943318, N: 10}},
		"scores alike":    {slices.Repeat([]Tally{{0.8 * 3, 3}}, 10), Estimate{Value: 0.8, Low: 0.490162, High: 0.943318, N: 10}},
		"a task unscored": {append(once(8, 10), Tally{}), Estimate{Value: 0.8, Low: 0.490162, High: 0.943318, N: 10}},
		"tasks weigh one": {append(once(0, 2), tallies("99999999", 9)...), Estimate{Value: 0.8, Low: 0.490162, High: 0.943318, N: 10}},
		"none scored":     {[]Tally{{}}, Estimate{Warnings: []string{"no trial was scored"}}},
	} {
		near(t, name, Mean(c.tasks), c.want)
	}
}

func TestPassAnyAndAll(t *testing.T) {
	one := []Tally{{3, 10}}
	for _, c := range []struct {
		tasks    []Tally
		k        int
		any, all float64
	}{
		{one, 1, 0.3, 0.3},
		{one, 2, 0.533333, 0.066667},
		{one, 3, 0.708333, 0.008333},
		{one, 5, 0.916667, 0},
		{tallies(agentA, 3), 2, 0.866667, 0.555556},
		{tallies(agentA, 3), 3, 0.9, 0.433333},
		{tallies(agentB, 3), 2, 0.955556, 0.6},
		{tallies(agentB, 3), 3, 0.966667, 0.433333},
	} {
		near(t, "pass@k", PassAny(c.tasks, c.k).Value, c.any)
		near(t, "pass^k", PassAll(c.tasks, c.k).Value, c.all)
	}
	near(t, "pass@1", PassAny(tallies(agentA, 3), 1), Mean(tallies(agentA, 3)))
}

func TestTooFewAttempts(t *testing.T) {
	data, err := json.Marshal(PassAny([]Tally{{0, 2}}, 3))
	if err != nil {
		t.Fatal(err)
	}
	near(t, "JSON", string(data), `{"value":null,"low":null,"high":null,"n":0,"warnings":["too few attempts: no task has 3 that were scored"]}`)

	some := PassAll([]Tally{{0, 2}, {3, 3}}, 3)
	near(t, "value", some.Value, 1)
	near(t, "warnings", some.Warnings, []string{"too few attempts: leaves out 1 of 2 tasks, with fewer than 3 scored"})
}

// TestCoverage draws each task's pass rate as U^a, whose k-th moment is 1/(1+ak), and so knows each true value.
func TestCoverage(t *testing.T) {
	const runs = 2000
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		tasks, attempts int
		a, least        float64
	}{
		{10, 1, 1, 0.935}, {30, 1, 0.1, 0.935}, {10, 3, 0.1, 0.935}, {30, 3, 0.4, 0.935}, {100, 10, 1, 0.935},
		{30, 5, 9, 0.9}, // the method's weak spot: a few tasks give nearly all the passes, and a sample may miss them
	} {
		covered := map[string]float64{}
		look := func(name string, e Estimate, truth float64) {
			if e.Low < 0 || e.Low > e.Value || e.Value > e.High || e.High > 1 || e.Low == e.High {
				t.Fatalf("%s: %+v", name, e)
			}
			hit := 0.0
			if e.Low <= truth && truth <= e.High {
				hit = 1
			}
			covered[name] += hit / runs
		}
		for range runs {
			passes, scores := make([]Tally, c.tasks), make([]Tally, c.tasks)
			for i := range passes {
				rate := math.Pow(random.Float64(), c.a)
				passes[i].Attempts, scores[i].Attempts = c.attempts, c.attempts
				for range c.attempts {
					scores[i].Sum += rate / 2
					if random.Float64() < rate {
						passes[i].Sum++
						scores[i].Sum += 0.5
					}
				}
			}
			first, second := 1/(1+c.a), 1/(1+2*c.a)
			look("pass rate", Mean(passes), first)
			look("score", Mean(scores), first)
			if c.attempts > 1 {
				look("pass@2", PassAny(passes, 2), 2*first-second)
				look("pass^2", PassAll(passes, 2), second)
			}
		}
		for name, share := range covered {
			t.Logf("%+v: %s %.3f", c, name, share)
			if share < c.least {
				t.Errorf("%+v: the interval of the %s holds the truth in %.3f of runs", c, name, share)
			}
		}
	}
}

func TestSpreadOf(t *testing.T) {
	var hundred []float64
	for i := range 100 {
		hundred = append(hundred, float64(100-i))
	}
	near(t, "none", SpreadOf(nil), nil)
	near(t, "one", SpreadOf([]float64{7}), &Spread{7, 7})
	near(t, "three", SpreadOf([]float64{9, 1, 5}), &Spread{5, 9})
	near(t, "hundred", SpreadOf(hundred), &Spread{50, 95})
}
