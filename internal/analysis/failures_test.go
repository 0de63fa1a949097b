package analysis

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trialbox/trialbox/internal/diagnosis"
	"github.com/trialbox/trialbox/internal/stats"
	"github.com/trialbox/trialbox/internal/store"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trial"
)

// diagnosed summarizes one agent's attempts at tasks that are in categories of six. A trial with findings has failed.
func diagnosed(attempts ...[]diagnosis.Diagnosis) AgentFailures {
	var tasks []task.Task
	var trials []store.Trial
	for i, all := range attempts {
		key := task.Key{ID: fmt.Sprint("t", i)}
		tasks = append(tasks, task.Task{Key: key, Tags: map[string]string{"category": fmt.Sprint(i / 6)}})
		for j, d := range all {
			t := store.Trial{ID: fmt.Sprint(key.ID, "-", j), Key: store.Key{Task: key, Agent: "a", Attempt: j + 1}}
			if t.Diagnosis, t.Outcome = d, trial.Passed; len(d.Findings) > 0 {
				t.Outcome = trial.Failed
			}
			trials = append(trials, t)
		}
	}
	run := store.Run{Plan: store.Plan{Agents: []task.Agent{{Name: "a"}}, Attempts: len(attempts[0])}}
	return Summarize(run, tasks, trials, nil).Failures.ByAgent[0]
}

func failedBy(check string, findings ...diagnosis.Finding) diagnosis.Diagnosis {
	return diagnosis.Diagnosis{Check: check, Findings: findings}
}

// passingOfThree gives each task three attempts, of which so many pass.
func passingOfThree(passes ...int) (all [][]diagnosis.Diagnosis) {
	for _, n := range passes {
		attempts := make([]diagnosis.Diagnosis, 3)
		for i := n; i < 3; i++ {
			attempts[i] = failedBy("", diagnosis.Finding{Cause: diagnosis.WrongResult})
		}
		all = append(all, attempts)
	}
	return all
}

func TestLikeFailuresAreGrouped(t *testing.T) {
	claim, limit := diagnosis.Finding{Cause: diagnosis.FalseClaim}, diagnosis.Finding{Cause: diagnosis.Limit}
	plan := failedBy("x", diagnosis.Finding{Cause: diagnosis.BadPlan, ModelLabelled: true}, claim)
	plan.LabelledBy = "m"
	got := diagnosed(
		[]diagnosis.Diagnosis{plan, failedBy("x", diagnosis.Finding{Cause: diagnosis.WrongArguments, Tool: "find"}), {}},
		[]diagnosis.Diagnosis{failedBy("x", limit), failedBy("x", limit), failedBy("x", claim)},
		[]diagnosis.Diagnosis{failedBy("y", limit)},
		[]diagnosis.Diagnosis{{}, {}, {}},
	)
	want := AgentFailures{
		Agent: "a", Failed: 6, ModelRead: 1,
		Layers: []LayerCount{
			{diagnosis.GoalLayer, 0, 0}, {diagnosis.PlanningLayer, 4, 1}, {diagnosis.ToolLayer, 1, 0}, {diagnosis.ExecutionLayer, 1, 0}, {diagnosis.Unexplained, 0, 0},
		},
		Groups: []FailureGroup{
			{Likeness{Cause: diagnosis.Limit, Layer: diagnosis.PlanningLayer}, 3, 2, "t1-0"},
			{Likeness{Cause: diagnosis.BadPlan, Layer: diagnosis.PlanningLayer, Check: "x", ModelLabelled: true}, 1, 1, "t0-0"},
			{Likeness{Cause: diagnosis.WrongArguments, Layer: diagnosis.ToolLayer, Tool: "find"}, 1, 1, "t0-1"},
			{Likeness{Cause: diagnosis.FalseClaim, Layer: diagnosis.ExecutionLayer, Check: "x"}, 1, 1, "t1-2"},
		},
		Flaky: []string{"t0"}, AlwaysFailing: []string{"t1"}, WeakSlices: []WeakSlice{}, Tools: []ToolErrors{}, Milestones: []Stall{},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestWeakSliceIsNamed(t *testing.T) {
	got := diagnosed(passingOfThree(0, 2, 0, 0, 1, 2, 2, 3, 3, 3, 3, 3, 2, 3, 3, 3, 2, 3, 2, 3, 1, 1, 3, 2, 3, 3, 2, 2, 2, 2)...).WeakSlices
	want := []WeakSlice{{"category", "0", stats.Share{Failing: 4, Tasks: 6}, stats.Share{Failing: 2, Tasks: 24}, 5 * 0.007217}}
	if diff := cmp.Diff(want, got, cmp.Comparer(func(a, b float64) bool { return math.Abs(a-b) < 1e-5 })); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// Attempts at a task mostly agree here, which is where a test counted in trials would raise false alarms.
func TestWeakSlicesRarelyAppearByChance(t *testing.T) {
	const runs = 1000
	outcomes := func(passes int) Cell {
		cell := Cell{Trials: make([]store.Trial, 3)}
		for i := range passes {
			cell.Trials[i].Outcome = trial.Passed
		}
		return cell
	}
	kinds := []Cell{outcomes(0), outcomes(1), outcomes(2), outcomes(3)}
	groups, cells := make([]group, 10), make([]Cell, 60)
	for i := range cells {
		groups[i/6].tasks = append(groups[i/6].tasks, i)
	}
	random, alarms := rand.New(rand.NewPCG(1, 2)), 0
	for range runs {
		for i := range cells {
			cells[i] = kinds[[]int{0, 0, 0, 1, 2, 3, 3, 3, 3, 3}[random.IntN(10)]]
		}
		alarms += min(len(weakSlices(groups, cells)), 1)
	}
	t.Logf("%d false alarms in %d runs", alarms, runs)
	if alarms == 0 || alarms > runs/20 {
		t.Errorf("got %d false alarms in %d runs, want some and at most 5%%", alarms, runs)
	}
}

func TestOneTrialCannotSetAnErrorRate(t *testing.T) {
	attempts := make([][]diagnosis.Diagnosis, 10)
	for i := range attempts {
		attempts[i] = []diagnosis.Diagnosis{{Tools: []diagnosis.ToolUse{{Name: "clear", Calls: 1}, {Name: "vague", Calls: 2, Errors: 1}}}}
	}
	attempts[0][0].Tools[0] = diagnosis.ToolUse{Name: "clear", Calls: 100, Errors: 100}
	var got []string
	for _, tool := range diagnosed(attempts...).Tools {
		got = append(got, fmt.Sprintf("%s %d/%d %.2f n=%d", tool.Tool, tool.Errors, tool.Calls, tool.Rate.Value, tool.Rate.N))
	}
	if diff := cmp.Diff([]string{"vague 10/20 0.50 n=10", "clear 100/109 0.10 n=10"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestStalls(t *testing.T) {
	at := func(reached, step int, next string) diagnosis.Diagnosis {
		d := failedBy("", diagnosis.Finding{Cause: diagnosis.WrongResult})
		d.Milestones = diagnosis.Progress{Reached: reached, Total: 2, Step: step, Next: next}
		return d
	}
	passed := diagnosis.Diagnosis{Milestones: diagnosis.Progress{Reached: 2, Total: 2, Step: 9}}
	got := diagnosed([]diagnosis.Diagnosis{at(0, 0, "read"), at(1, 2, "sent"), at(1, 4, "sent"), passed}).Milestones
	want := []Stall{{"t0", 1, 2, "sent", 2, stats.SpreadOf([]float64{2, 4}), "t0-1"}, {"t0", 0, 2, "read", 1, nil, "t0-0"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
