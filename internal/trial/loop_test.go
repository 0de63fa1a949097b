package trial_test

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/trial"
)

func turn(attempt *trial.Trial, call trajectory.ModelCall, err error) error {
	call.Spend.Calls = 1
	return attempt.RelayModel(true, func(context.Context) (trajectory.ModelCall, error) { return call, err })
}

// ownTools acts as a program that runs its own tools for 30 steps, if it may.
func ownTools(move func(step int) (arguments, result string)) func(*trial.Trial) {
	return func(attempt *trial.Trial) {
		for step := range 30 {
			arguments, result := move(step)
			req := trajectory.ToolRequest{ID: fmt.Sprint(step), Name: "shell", Arguments: arguments}
			if turn(attempt, trajectory.ModelCall{Requests: []trajectory.ToolRequest{req}}, nil) != nil {
				return
			}
			attempt.ObserveResult(req, result, false)
		}
	}
}

func TestTheBreakerTellsLoopsFromWork(t *testing.T) {
	patterns := func(text string) []*regexp.Regexp { return []*regexp.Regexp{regexp.MustCompile(text)} }
	same := func(int) (string, string) { return `{"c":"status"}`, "pending" }
	cycle := func(length int) func(int) (string, string) {
		return func(i int) (string, string) { return fmt.Sprintf(`{"c":%d}`, i%length), "no" }
	}
	timed := func(i int) (string, string) { return "{}", fmt.Sprintf("took %d ms\nno", i) }
	for name, c := range map[string]struct {
		loop  task.Loop
		move  func(int) (string, string)
		steps int // 30 for no loop
	}{
		"one action":              {task.Loop{}, same, 6},
		"fewer repeats":           {task.Loop{Repeats: 3}, same, 3},
		"a warning first":         {task.Loop{Repeats: 3, Warn: true}, same, 5},
		"a cycle of two":          {task.Loop{}, cycle(2), 12},
		"a cycle of four":         {task.Loop{}, cycle(4), 24},
		"a cycle too long to see": {task.Loop{Repeats: 2}, cycle(5), 30},
		"arguments respelled":     {task.Loop{}, func(i int) (string, string) { return []string{`{"a":1,"b":2}`, `{ "b": 2, "a": 1 }`}[i%2], "" }, 6},
		"a result that changes":   {task.Loop{}, timed, 30},
		"a change that is noise":  {task.Loop{Noise: patterns(`took \d+`)}, timed, 6},
		"polling with a pause":    {task.Loop{}, func(int) (string, string) { return `{"c":"status\nsleep 2"}`, "pending" }, 30},
		"a pause between polls":   {task.Loop{}, func(i int) (string, string) { return []string{`"status"`, `"sleep 1"`}[i%2], "" }, 30},
		"a word that is no pause": {task.Loop{}, func(int) (string, string) { return `"cat waiters"`, "" }, 6},
		"declared polling":        {task.Loop{Polling: patterns(`^shell .*status`)}, same, 30},
	} {
		got := play(t, bareHost(t), chatTask(task.Limits{Loop: c.loop}), ownTools(c.move))
		if got.Steps != c.steps || (got.Stop == trajectory.Loop) != (c.steps < 30) {
			t.Errorf("%s: %s after %d steps, want %d steps", name, got.Stop, got.Steps, c.steps)
		}
	}
}

func TestTheBreakerSeesActionsThatAreOnlyText(t *testing.T) {
	got := play(t, bareHost(t), chatTask(task.Limits{}), func(attempt *trial.Trial) {
		for turn(attempt, trajectory.ModelCall{Text: "Action: ls"}, nil) == nil {
			attempt.ObserveMessage("Observation: nothing")
		}
	})
	if got.Stop != trajectory.Loop || got.Steps != 6 {
		t.Errorf("%s after %d steps, want a loop after 6", got.Stop, got.Steps)
	}
}

func TestAWarningComesWithTheToolsResult(t *testing.T) {
	var warned []int
	got := play(t, bareHost(t), chatTask(task.Limits{Loop: task.Loop{Repeats: 3, Warn: true}}), func(attempt *trial.Trial) {
		for i, name := range strings.Fields("a a a b a a") {
			if result, _ := attempt.CallTool(trajectory.ToolRequest{Name: name}); strings.Contains(result.Output, "try something else") {
				warned = append(warned, i)
			}
		}
		_, _ = attempt.Speak("done")
	})
	if got.Outcome != trial.Passed || len(warned) != 1 || warned[0] != 2 {
		t.Errorf("%s, with warnings at %v; want a pass, and one at 2", got.Outcome, warned)
	}
}

func TestTheBreakerSeesResultsGivenAsText(t *testing.T) {
	got := play(t, bareHost(t), chatTask(task.Limits{}), func(attempt *trial.Trial) {
		for turn(attempt, trajectory.ModelCall{Requests: []trajectory.ToolRequest{{Name: "look"}}}, nil) == nil {
			attempt.ObserveMessage("Observation: nothing")
		}
	})
	if got.Stop != trajectory.Loop || got.Steps != 6 {
		t.Errorf("%s after %d steps, want a loop after 6", got.Stop, got.Steps)
	}
}
