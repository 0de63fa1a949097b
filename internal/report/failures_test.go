package report

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/trialbox/trialbox/internal/analysis"
	"github.com/trialbox/trialbox/internal/diagnosis"
	"github.com/trialbox/trialbox/internal/store"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/trial"
)

func TestFailures(t *testing.T) {
	var ids []string
	for i := range 12 {
		ids = append(ids, fmt.Sprint("task-", i))
	}
	f := newFixture(t, 2, ids, task.Agent{Name: "react:openai/small"})
	f.record("react:openai/small", "hh pp hh ph hh pp hh pp hh pp hh pp", trajectory.Spend{})
	findings := []diagnosis.Finding{
		{Cause: diagnosis.WrongArguments, Tool: "find\x1b[2J"}, {Cause: diagnosis.MisreadGoal, ModelLabelled: true}, {Cause: diagnosis.FalseClaim},
	}
	for i, tr := range f.summary().Trials {
		tr.Diagnosis.Tools = []diagnosis.ToolUse{{Name: "bash", Calls: 3}, {Name: "find\x1b[2J", Calls: 2, Errors: i % 3}}
		if tr.Outcome == trial.Failed {
			tr.Diagnosis.Findings, tr.Diagnosis.Check = findings[i%3:], "the total is right"
			tr.Diagnosis.Milestones = diagnosis.Progress{Reached: 1, Total: 3, Step: 2, Next: "写好了草稿"}
		}
		ok(f.store.SaveDiagnosis(t.Context(), tr))
	}
	var p page
	p.failures(must(analysis.Load(t.Context(), f.store, f.run)))
	golden(t, "failures.txt", f.steady(screen(t, p.writeTo)))
}

func TestDiagnosisOfATrial(t *testing.T) {
	f := newFixture(t, 1, sixTasks(), task.Agent{Name: "a"})
	told := store.Trial{Run: f.run.ID}
	told.Diagnosis = diagnosis.Diagnosis{LabelledBy: "openai/large", Findings: []diagnosis.Finding{
		{Cause: diagnosis.BadPlan, Steps: []int{1, 3}, Evidence: "it sent first\x1b[2J", ModelLabelled: true},
		{Cause: diagnosis.FalseClaim, Steps: []int{4}, Evidence: `it said "Done"`},
	}}
	const want = `
  bad plan  planning; steps 1, 3; model-labelled by openai/large
    │ it sent first\x1b[2J
  false claim  execution and verification; step 4
    │ it said "Done"
`
	if got := screen(t, func(w io.Writer) error { return Trial(t.Context(), w, f.store, told) }); !strings.Contains(got, want) {
		t.Errorf("got:\n%s\nwant within it:%s", got, want)
	}
}

func TestReflow(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"one two three four\nfive six seven.\nEight.\n\nNine", "one two three four five six seven. Eight.\n\nNine"},
		{"一二三四五六七八，\n九十", "一二三四五六七八，九十"},
		{text: "it fits\nas it is\n"},
		{text: "these are the rules:\n- one two three four\n- five\n  six"},
		{text: "INFO it began at 10:00\nINFO it ended"},
		{text: "acme,2026-01-05,12.50\nbolt,2026-01-06,13.75"},
		{text: "```\nfor file in a b c d; do\necho\n```"},
		{text: strings.Repeat("long ", 40) + "paragraph.\nAnother."},
	} {
		if c.want == "" {
			c.want = c.text
		}
		if got := reflow(c.text, 16); got != c.want {
			t.Errorf("reflow(%q) = %q, want %q", c.text, got, c.want)
		}
	}
}
