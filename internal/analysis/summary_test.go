package analysis

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/stats"
	"github.com/trialbox/trialbox/internal/store"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/trial"
)

type input struct {
	run    store.Run
	tasks  []task.Task
	trials []store.Trial
	ledger trajectory.Spend
}

// sketch makes a run of one agent from a word for each task, with a letter for each attempt: passed, failed, errored or missing.
func sketch(words string) *input {
	in := &input{run: store.Run{ID: "r1", Plan: store.Plan{Agents: []task.Agent{{Name: "a", Kind: "react"}}}}}
	for i, word := range strings.Fields(words) {
		key := task.Key{Suite: "s", ID: fmt.Sprint("t", i)}
		in.tasks, in.run.Plan.Attempts = append(in.tasks, task.Task{Key: key}), len(word)
		for j, letter := range word {
			t := store.Trial{ID: fmt.Sprint("id", i, j), Key: store.Key{Task: key, Agent: "a", Attempt: j + 1}}
			t.Summary = map[rune]trial.Summary{
				'p': {Outcome: trial.Passed, Score: 1, Stop: trajectory.Finished, Steps: 2},
				'f': {Outcome: trial.Failed, Stop: trajectory.Loop, Steps: 9},
				'e': {Outcome: trial.Errored, Fault: trajectory.ProviderFault, Steps: 99, Waited: time.Second},
			}[letter]
			if letter != 'm' {
				in.trials = append(in.trials, t)
			}
		}
	}
	return in
}

func (in *input) summary() Summary {
	return Summarize(in.run, in.tasks, in.trials, map[string]trajectory.Spend{"a": in.ledger})
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestUnscoredTrialsAreCountedAndNotAveraged(t *testing.T) {
	a := sketch("pp fe pm mm").summary().Agents[0]
	same(t, "counts", a.Counts, Counts{Planned: 8, Scored: 4, Errored: 1, Missing: 3, Passed: 3})
	same(t, "pass rate and tasks", []float64{a.PassRate.Value, float64(a.PassRate.N)}, []float64{2.0 / 3, 3})
	least, most := a.PassRange()
	same(t, "range", []float64{least, most}, []float64{3.0 / 8, 7.0 / 8})
	same(t, "stops", a.Stops, map[trajectory.Stop]int{trajectory.Finished: 3, trajectory.Loop: 1})
	same(t, "faults", a.Faults, map[trajectory.Fault]int{trajectory.ProviderFault: 1})
	same(t, "steps", a.Steps, &stats.Spread{Median: 2, P95: 9})
	same(t, "waited", a.Waited, time.Second)
}

func TestScheduledAttempts(t *testing.T) {
	in := sketch("ppp f m")
	in.run.Plan.Schedule = map[string]map[string]int{"a": {"s/t0": 3, "s/t1": 1}}
	s := in.summary()
	a := s.Agents[0]
	same(t, "counts", a.Counts, Counts{Planned: 4, Scored: 4, Passed: 3})
	same(t, "the plan's count", in.run.Plan.Trials(len(in.tasks)), 4)
	same(t, "pass rate and tasks", []float64{a.PassRate.Value, float64(a.PassRate.N)}, []float64{0.5, 2})
	want := []string{"only 2 of the run's 3 tasks", "pass^3: too few attempts: leaves out 1 of 2 tasks", "only 3 tasks"}
	if !slices.EqualFunc(s.Warnings, want, strings.Contains) {
		t.Errorf("got %q, want warnings with %q", s.Warnings, want)
	}
}

func TestTooFewAttemptsInAnyOrder(t *testing.T) {
	for _, word := range []string{"ffeem", "emeff", "efmfe"} {
		defined := map[int]bool{}
		for _, r := range sketch(word).summary().Agents[0].Repeats {
			defined[r.K] = r.Any.Defined() || r.All.Defined()
		}
		same(t, word, defined, map[int]bool{2: true, 3: false, 4: false, 5: false})
	}
}

func TestOrderOfRecordsMakesNoDifference(t *testing.T) {
	in := sketch("pf fe pm")
	want := in.summary()
	same(t, "trials", want.Trials, in.trials)
	slices.Reverse(in.trials)
	same(t, "summary", in.summary(), want)
}

func TestSpendCoversDiscardedTries(t *testing.T) {
	in := sketch("p f")
	in.trials[0].Spend = trajectory.Spend{Calls: 1, USD: 0.25}
	in.trials[1].Spend = trajectory.Spend{Unseen: 1}
	in.ledger = trajectory.Spend{Calls: 3, USD: 1}
	a := in.summary().Agents[0]
	same(t, "spend", a.Spend, trajectory.Spend{Calls: 3, USD: 1, Unseen: 1})
	same(t, "discarded", a.DiscardedUSD, 0.75)
	same(t, "tokens", a.Tokens, nil)
}

func TestSlices(t *testing.T) {
	in := sketch("p p f f p f")
	for i := range in.tasks {
		in.tasks[i].Tags = map[string]string{"same": "x", "unique": fmt.Sprint(min(i, 4)), "half": fmt.Sprint(i / 3)}
	}
	in.tasks[2].Tags["some"], in.tasks[3].Tags["some"] = "yes", "yes"
	var got []string
	for _, s := range in.summary().Agents[0].Slices {
		got = append(got, fmt.Sprintf("%s=%s %d/%d", s.Tag, s.Value, s.Passed, s.Tasks))
	}
	same(t, "slices", got, []string{"half=0 2/3", "half=1 1/3", "some=yes 0/2"})
}

func TestWarnings(t *testing.T) {
	twenty := func(first, rest string) string { return first + strings.Repeat(" "+rest, 19) }
	sound := twenty("f", "p")
	for name, c := range map[string]struct {
		words string
		edit  func(*input)
		want  []string // a part of each warning
	}{
		"sound":     {words: sound},
		"few tasks": {words: "p f", want: []string{"only 2 tasks"}},
		"outage": {words: twenty("p", "e"),
			want: []string{"19 trials errored", "a: 1 of 20 scored, so the pass rate over all planned trials could be 5-100%"}},
		"halted": {twenty("mp", "pp"), func(in *input) { in.run.Halt = "no\x1b budget" },
			[]string{`1 of 40 trials not recorded (no\x1b budget)`, "could be 97-100%", "leaves out 1 of 20 tasks"}},
		"all zero":     {words: twenty("f", "f"), want: []string{"every scored trial got 0"}},
		"nop all zero": {twenty("f", "f"), func(in *input) { in.run.Plan.Agents[0].Kind = "nop" }, nil},
		"scripted":     {sound, func(in *input) { in.run.Plan.Agents[0].Kind = "scripted" }, []string{"not a model"}},
		"flagged":      {sound, func(in *input) { in.trials[0].Flagged = true }, []string{"misbehaved in 1 trial"}},
		"in place":     {sound, func(in *input) { in.tasks[3].Grading = task.InPlace }, []string{"t3: graded in place, the weaker kind"}},
		"unenforced": {sound, func(in *input) { in.trials[1].Unenforced = []sandbox.Resource{sandbox.Memory, sandbox.CPUs} },
			[]string{"limits on cpus, memory were not enforced in 1 trial"}},
		"caveat": {sound, func(in *input) {
			for i := range in.tasks {
				in.tasks[i].Caveats = []string{"a stand-in"}
			}
		}, []string{"all 20 tasks: a stand-in"}},
		"no price": {sound, func(in *input) { in.ledger.Unpriced = 1 }, []string{"a: cost is unknown, as its model has no price"}},
		"no usage": {sound, func(in *input) { in.ledger.Unmetered, in.tasks[0].Limits.Tokens = 2, 100 },
			[]string{"2 model calls gave no usage; token and cost limits were not enforced"}},
		"unseen":   {sound, func(in *input) { in.trials[0].Spend.Unseen = 1 }, []string{"no model call was seen in 1 trial, so its usage is unknown, and step, token and cost limits"}},
		"host":     {sound, func(in *input) { in.run.Plan.Agents[0].Kind = "host" }, []string{"a is not isolated"}},
		"http":     {sound, func(in *input) { in.run.Plan.Agents[0].Kind = "http" }, []string{"a is not isolated"}},
		"left out": {sound, func(in *input) { in.run.Plan.LeftOut = []string{"x", "y"} }, []string{"x, y: left out of the run, with no recording; the results cover 20 of the 22"}},
	} {
		in := sketch(c.words)
		if c.edit != nil {
			c.edit(in)
		}
		if got := in.summary().Warnings; !slices.EqualFunc(got, c.want, strings.Contains) {
			t.Errorf("%s: got %q, want warnings with %q", name, got, c.want)
		}
	}
}
