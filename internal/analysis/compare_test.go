package analysis

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/trialbox/trialbox/internal/check"
	"github.com/trialbox/trialbox/internal/stats"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
)

// A rival is an agent in a sketched run. A negative cost is unknown.
type rival struct {
	name, words string
	usd         float64
}

// contest is [sketch] for several agents, each of the kind that it is named for.
func contest(rivals ...rival) *input {
	in := sketch(rivals[0].words)
	in.run.Plan.Agents, in.trials = nil, nil
	for _, r := range rivals {
		in.run.Plan.Agents = append(in.run.Plan.Agents, task.Agent{Name: r.name, Kind: r.name})
		for _, t := range sketch(r.words).trials {
			t.ID, t.Agent, t.Spend = r.name+"-"+t.ID, r.name, trajectory.Spend{USD: r.usd}
			if r.usd < 0 {
				t.Spend = trajectory.Spend{Unpriced: 1}
			}
			in.trials = append(in.trials, t)
		}
	}
	return in
}

// passing is the words for one attempt at each of n tasks, of which the first few pass.
func passing(passed, n int) string {
	return strings.Repeat("p ", passed) + strings.Repeat("f ", n-passed)
}

func (in *input) tag(tag string, value func(task int) string) *input {
	for i := range in.tasks {
		if in.tasks[i].Tags == nil {
			in.tasks[i].Tags = map[string]string{}
		}
		in.tasks[i].Tags[tag] = value(i)
	}
	return in
}

func (in *input) compared(t *testing.T, margin float64) Details {
	t.Helper()
	s := in.summary()
	d, err := Compare(s.Side(0), s.Side(1), margin)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestCompareNamesFlipsAndCosts(t *testing.T) {
	d := contest(rival{"a", "pp ff pf pp ee", 0.5}, rival{"b", "fp fp pf pe pp", -1}).compared(t, DefaultMargin)
	same(t, "flips", d.Flipped, []Flip{
		{"t0", -0.5, FlipSide{2, 2, "a-id0 0"}, FlipSide{1, 2, "b-id0 0"}},
		{"t1", 0.5, FlipSide{0, 2, "a-id1 0"}, FlipSide{1, 2, "b-id1 1"}},
	})
	same(t, "tasks", d.Tasks, 4)
	same(t, "left out", d.LeftOut, LeftOut{Unscored: []string{"t4"}})
	same(t, "costs", []*float64{d.Baseline.CostPerTrial, d.Baseline.CostPerPass, d.Candidate.CostPerTrial}, []*float64{new(0.5), new(0.8), nil})
	same(t, "saving", d.Saving, nil)
}

func TestMatchTasksAcrossRuns(t *testing.T) {
	for name, c := range map[string]struct {
		change           func(*input)
		left             LeftOut
		warning, refusal string
	}{
		"a task edited": {func(in *input) { in.tasks[1].Instruction = "new" }, LeftOut{Changed: []string{"t1"}}, "t1: left out, having changed", ""},
		"a regrade": {
			func(in *input) {
				in.tasks[1].Instruction, in.run.Plan.RegradeOf, in.run.Plan.Judge = "new", "r1", "x/other"
			},
			LeftOut{}, "graded twice", "",
		},
		"another run's regrade": {
			func(in *input) { in.tasks[1].Instruction, in.run.Plan.RegradeOf = "new", "r0" },
			LeftOut{Changed: []string{"t1"}}, "having changed", "",
		},
		"another judge": {func(in *input) { in.run.Plan.Judge = "x/other" }, LeftOut{OtherJudge: []string{"t0"}}, "x/judge and x/other", ""},
		"a task renamed": {
			func(in *input) { in.tasks[2].ID = "new" },
			LeftOut{OnlyBaseline: []string{"t2"}, OnlyCandidate: []string{"new"}}, "new: left out", "",
		},
		"all edited": {
			func(in *input) {
				for i := range in.tasks {
					in.tasks[i].Limits.Steps = 7
				}
			},
			LeftOut{Changed: []string{"t0", "t1", "t2"}}, "", "t0, t1, t2 changed",
		},
	} {
		a, b := sketch("p p p"), sketch("p f f")
		for _, in := range []*input{a, b} {
			in.tasks[0].Checks, in.run.Plan.Judge = []task.Check{{Kind: check.Judge}}, "x/judge"
		}
		b.run.ID = "r2"
		c.change(b)
		m, err := MatchTasks(a.summary().Side(0), b.summary().Side(0))
		same(t, name, m.LeftOut, c.left)
		if (err != nil) != (c.refusal != "") || !strings.Contains(fmt.Sprint(err), c.refusal) || !strings.Contains(fmt.Sprint(m.Warnings), c.warning) {
			t.Errorf("%s: error %v, warnings %q", name, err, m.Warnings)
		}
	}
}

func TestUnscoredTrialsThatCouldChangeTheVerdict(t *testing.T) {
	for words, want := range map[string]string{
		passing(19, 19) + "e":           "1 trial errored or never ran, too few to change the verdict",
		passing(14, 14) + "e e e m m m": `6 trials errored or never ran, enough to change the verdict to "inconclusive"`,
	} {
		d := contest(rival{"a", passing(0, 14) + passing(6, 6), 0}, rival{"b", words, 0}).compared(t, DefaultMargin)
		if d.Verdict != stats.Better || !strings.HasPrefix(d.Warnings[0], want) {
			t.Errorf("%s: %s, with warnings %q", words, d.Verdict, d.Warnings)
		}
	}
}

func TestAGainOnTheTuningTasksAlone(t *testing.T) {
	for passed, tuningOnly := range map[int]bool{10: true, 20: false} {
		in := contest(rival{"a", passing(0, 20), 0}, rival{"b", passing(passed, 20), 0})
		split := in.tag("split", func(i int) string { return []string{"", "tuning", "held-out", "Held out"}[i/5] }).compared(t, DefaultMargin).Split
		same(t, "tasks", []int{split.Tuning.Tasks, split.HeldOut.Tasks}, []int{10, 10})
		same(t, "tuning only", split.TuningOnly, tuningOnly)
	}
}

func TestWhatWouldSettleIt(t *testing.T) {
	once := contest(rival{"a", passing(15, 30), 0}, rival{"b", passing(18, 30), 0}).compared(t, DefaultMargin).Power
	same(t, "with one attempt", []any{once.NoiseShare == nil, once.Needed.Attempts == nil, once.Needed.Tasks}, []any{true, true, 79})

	noisy := contest(rival{"a", strings.Repeat("pf ", 28), 0}, rival{"b", strings.Repeat("pp pp pp pp ff ff pf ", 4), 0}).compared(t, DefaultMargin).Power
	same(t, "with noisy attempts", noisy.Needed.Attempts, new(8))

	steady := contest(rival{"a", strings.Repeat("pp ff ff ", 5), 0}, rival{"b", strings.Repeat("ff pp pp ", 5), 0}).compared(t, DefaultMargin).Power
	same(t, "with steady attempts", []any{*steady.NoiseShare, steady.Needed.Attempts == nil}, []any{0.0, true})
}

func TestACheaperAgentMustBeShownWithinTheMargin(t *testing.T) {
	for _, c := range []struct {
		tasks       int
		margin      float64
		recommended bool
	}{{30, 0.05, false}, {30, 0.1, true}, {100, 0.05, true}} {
		dear, cheap := rival{"dear", passing(20, c.tasks), 4}, rival{"cheap", passing(20, c.tasks), 1}
		for _, in := range []*input{contest(dear, cheap), contest(cheap, dear)} {
			s := in.compared(t, c.margin).Saving
			same(t, fmt.Sprint(c), []any{s.Agent, s.Share, s.Recommended}, []any{"cheap", 0.75, c.recommended})
			same(t, "in the run's verdicts", in.summary().Verdicts.Savings[0].MayLose, s.MayLose)
		}
	}
}

func TestRanking(t *testing.T) {
	v := contest(
		rival{"oracle", passing(100, 100), 0}, rival{"mid", passing(60, 100), 2}, rival{"best", passing(90, 100), 8},
		rival{"wasteful", passing(58, 100), 4}, rival{"unpriced", passing(88, 100), -1}, rival{"nop", passing(0, 100), 0},
	).summary().Verdicts
	var got []string
	for _, r := range v.Ranking {
		got = append(got, fmt.Sprint(r.Agent, " ", r.AheadOfNext, r.Frontier))
	}
	same(t, "agent, ahead of the next, frontier", got, []string{"best false true", "unpriced true false", "mid false true", "wasteful false false"})

	got = nil
	for _, c := range v.Comparisons {
		got = append(got, fmt.Sprintf("%s %s than %s at %.3f", c.Candidate.Agent, c.Verdict, c.Baseline.Agent, c.Confidence))
	}
	same(t, "comparisons", got, []string{"best better than mid at 0.992", "wasteful inconclusive than mid at 0.992", "unpriced better than mid at 0.992"})

	if len(v.Savings) != 1 || v.Savings[0].Agent != "mid" || v.Savings[0].Recommended || v.Savings[0].MayLose < 0.3 {
		t.Errorf("savings are %+v", v.Savings)
	}
}

func TestEqualAgentsAreSeldomToldApart(t *testing.T) {
	const runs = 200
	random, alarms := rand.New(rand.NewPCG(1, 2)), 0
	for range runs {
		rivals := make([]rival, 5)
		for i := range rivals {
			rivals[i].name = fmt.Sprint(i)
			for range 50 {
				rivals[i].words += []string{"p ", "f "}[random.IntN(2)]
			}
		}
		v := contest(rivals...).summary().Verdicts
		if slices.ContainsFunc(v.Comparisons, func(c Comparison) bool { return c.Verdict != stats.Inconclusive }) ||
			slices.ContainsFunc(v.Ranking, func(r Rank) bool { return r.AheadOfNext }) {
			alarms++
		}
	}
	if t.Logf("%d of %d runs", alarms, runs); alarms > runs/20 {
		t.Error("too many false alarms")
	}
}

func TestControlsAreNeverRecommended(t *testing.T) {
	in := contest(rival{"a", passing(100, 100), 1}, rival{"oracle", passing(100, 100), 0})
	v := in.summary().Verdicts
	same(t, "savings", []any{len(v.Savings), in.compared(t, DefaultMargin).Saving == nil}, []any{0, true})
	same(t, "frontier", []bool{v.Ranking[0].Frontier, v.Ranking[1].Frontier}, []bool{true, false})
}

func TestTwins(t *testing.T) {
	in := contest(rival{"a", strings.Repeat("f p ", 8) + "e p p", 0}, rival{"b", passing(19, 19), 0})
	in.tag("twin", func(i int) string { return fmt.Sprint(i / 2) }).tag("language", func(i int) string { return []string{"zh", "en"}[min(i%2+i/18, 1)] })
	var got []string
	for _, g := range in.summary().Verdicts.LanguageGaps {
		got = append(got, fmt.Sprintf("%s: %s %s than %s by %v on %d", g.Agent, g.Language, g.Verdict, g.Against, math.Abs(g.Difference.Value), g.Tasks))
	}
	same(t, "gaps", got, []string{"a: zh worse than en by 1 on 8", "b: zh inconclusive than en by 0 on 9"})

	// Eight tasks that flip are evidence; four scenarios that flip are not.
	in = contest(rival{"a", passing(0, 20), 0}, rival{"b", passing(8, 20), 0})
	alone := in.compared(t, DefaultMargin).Verdict
	twinned := in.tag("twin", func(i int) string { return fmt.Sprint(i / 2) }).compared(t, DefaultMargin).Verdict
	same(t, "verdicts", []stats.Verdict{alone, twinned}, []stats.Verdict{stats.Better, stats.Inconclusive})
}

func BenchmarkVerdicts(b *testing.B) {
	for _, agents := range []int{2, 20} {
		var rivals []rival
		for i := range agents {
			words := slices.Repeat([]string{"p", "f", "p", "p", "f", "f", "p"}, 100_000/agents/7+agents)
			rivals = append(rivals, rival{fmt.Sprint(i), strings.Join(words[i:][:100_000/agents], " "), float64(i)})
		}
		s := contest(rivals...).summary()
		b.Run(fmt.Sprint(agents, " agents"), func(b *testing.B) {
			for b.Loop() {
				verdicts(s)
			}
		})
	}
}
