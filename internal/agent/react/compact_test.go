package react

import (
	"fmt"
	"strings"
	"testing"

	"github.com/trialbox/trialbox/internal/agent"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
)

// longWork returns replies that make n calls of a kilobyte of output each, and then answer.
func longWork(n int) (replies []trajectory.ModelCall) {
	for i := range n {
		replies = append(replies, bash(fmt.Sprintf("printf 'item%d %%1000s'", i)))
	}
	return append(replies, say("4"))
}

func TestLongTrialSurvivesASmallContext(t *testing.T) {
	for name, test := range map[string]struct {
		settings  map[string]any
		summary   string
		overflows bool
	}{
		"on overflow":       {nil, "Half done.", true},
		"ahead of time":     {map[string]any{"context_tokens": 4000}, "Half done.", false},
		"with no summary":   {nil, "", true},
		"with a long story": {nil, strings.Repeat("So. ", 10_000), true},
	} {
		t.Run(name, func(t *testing.T) {
			f := &fake{replies: longWork(60), summary: test.summary, context: 12_000}
			got := setup{kind: agent.React, settings: test.settings, task: limited(task.Limits{Steps: 100})}.play(t, f)
			compactions, overflows := len(got.notes[trajectory.Compaction]), 0
			if test.overflows {
				overflows = compactions
			}
			got.want(t, trajectory.Finished, "4", 61+compactions+overflows)
			if compactions < 5 || f.overflowed != overflows || len(got.calls) != 60 {
				t.Errorf("%d compactions, %d overflows and %d calls", compactions, f.overflowed, len(got.calls))
			}
		})
	}
}

func TestCompactionKeepsWhatMatters(t *testing.T) {
	f := &fake{summary: "Half done.", context: 12_000, replies: append([]trajectory.ModelCall{
		say("1. Ask. 2. Count."), say("Which year?"),
		calls("track_subtasks", `{"subtasks":[{"name":"Ask","status":"done","result":"see user"}]}`),
	}, longWork(20)...)}
	got := setup{task: task.Task{Counterpart: &task.Counterpart{Script: []string{"2031."}}}}.play(t, f)
	if len(got.notes[trajectory.Compaction]) < 2 || got.Answer != "4" {
		t.Fatalf("the answer is %q after %d compactions", got.Answer, len(got.notes[trajectory.Compaction]))
	}
	for _, opening := range got.notes[trajectory.Compaction] {
		wantIn(t, opening, instruction, "1. Ask. 2. Count.", "Which year?", "2031.", "[done] Ask: see user", "Half done.")
	}
	var asked []string
	for _, req := range f.requests {
		if req.System == systemForSummary {
			asked = append(asked, textOf(req))
		}
	}
	wantIn(t, asked[0], instruction, "Result: item0", "Result: item5")
	wantIn(t, asked[1], "Half done.")
}

func TestContextLimit(t *testing.T) {
	huge := task.Task{Counterpart: &task.Counterpart{Script: []string{strings.Repeat("long ", 5000)}}}
	for name, test := range map[string]struct {
		setup
		model *fake
		steps int
	}{
		"compaction is off":     {setup{settings: map[string]any{"compact": false}}, &fake{replies: longWork(9), context: 3000}, 3},
		"off, with a size":      {setup{settings: map[string]any{"compact": false, "context_tokens": 1000}}, &fake{replies: longWork(9)}, 2},
		"the first turn is big": {setup{}, &fake{context: 100}, 1},
		"no progress":           {setup{task: huge}, &fake{replies: longWork(0), summary: "Asked.", context: 12_000}, 4},
		"no step is left":       {setup{task: limited(task.Limits{Steps: 3})}, &fake{replies: longWork(9), context: 3000}, 3},
	} {
		t.Run(name, func(t *testing.T) {
			test.kind = agent.React
			if got := test.play(t, test.model); got.Stop != trajectory.ContextLimit || got.Steps != test.steps {
				t.Errorf("it stopped as %s after %d steps; want context_limit after %d", got.Stop, got.Steps, test.steps)
			}
		})
	}
}

func TestLastStepGoesToTheAnswerAndNotASummary(t *testing.T) {
	f := &fake{replies: longWork(2), summary: "Unused.", context: 3000}
	got := setup{kind: agent.React, task: limited(task.Limits{Steps: 4})}.play(t, f)
	got.want(t, trajectory.Finished, "4", 4)
	wantIn(t, textOf(f.requests[3]), "item0", lastStep)
}
