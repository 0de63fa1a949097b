package check

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/trialbox/trialbox/internal/task"
)

func newEvidence() *Evidence {
	spec := task.Task{}.WithDefaults()
	return &Evidence{Task: &spec}
}

func build(t *testing.T, kind, settings string) Checker {
	t.Helper()
	checker, err := Builtin()[kind].New(json.RawMessage(settings))
	if err != nil {
		t.Fatalf("%s %s: %v", kind, settings, err)
	}
	return checker
}

func verdictOf(t *testing.T, kind, settings string, evidence *Evidence) Verdict {
	t.Helper()
	verdict, err := build(t, kind, settings).Check(t.Context(), evidence)
	if err != nil {
		t.Fatalf("%s %s: %v", kind, settings, err)
	}
	return verdict
}

// wantVerdict wants a pass if message is empty, and otherwise a 0 whose message contains it.
func wantVerdict(t *testing.T, label string, got Verdict, message string) {
	t.Helper()
	if message == "" && (got.Score != 1 || got.Message != "") {
		t.Errorf("%s: got %+v, want a pass", label, got)
	} else if message != "" && (got.Score != 0 || !strings.Contains(got.Message, message)) {
		t.Errorf("%s: got %+v, want a failure with %q", label, got, message)
	}
}

func field(name, text string) string {
	data, _ := json.Marshal(map[string]string{name: text})
	return string(data)
}

func TestSettingsThatCouldNeverWorkAreRefused(t *testing.T) {
	kinds := Builtin()
	for _, tt := range []struct{ kind, settings, want string }{
		{"answer", `{}`, "nothing is asked"},
		{"answer", `{"equal": "x"}`, "unknown field"},
		{"answer", `{"contains": [""]}`, "empty text"},
		{"answer", `{"matches": "("}`, "missing closing ): `(`"},
		{"answer", `{"tolerance": 1}`, "needs a number"},
		{"answer", `{"number": 1, "tolerance": -1}`, "below 0"},
		{"answer", `{"schema": {"type": "list"}}`, "not a JSON Schema: at '/type'"},
		{"answer", `{"schema": {"$ref": "file:///nowhere/schema.json"}}`, "not followed"},
		{"answer", `{"schema": {"$ref": "other.json"}}`, "not followed"},
		{"answer", `{"schema": {"$schema": "http://127.0.0.1:1/meta"}}`, "not followed"},
		{"file", `{"path": ""}`, "path is empty"},
		{"file", `{"path": "a", "absent": true, "equals": ""}`, "absent"},
		{"run", `{"command": " "}`, "empty"},
		{"expect", field("expression", "size(cals) < 3"), "column 6 of the expression: undeclared reference to 'cals'"},
		{"expect", field("expression", "usage.tokens < 3"), "usage.input"},
		{"expect", field("expression", `calls.all(c, c.tool == "x")`), "undefined field 'tool'"},
		{"expect", field("expression", "size(calls)"), "gives int"},
		{"expect", field("expression", "usage.cost * 2 < 1"), "write 1.0"},
		{"expect", field("expression", `elapsed < duration("soon")`), "invalid duration"},
		{"expect", field("expression", ""), "Syntax error"},
	} {
		if _, err := kinds[tt.kind].New(json.RawMessage(tt.settings)); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%s %s: got %v, want an error with %q", tt.kind, tt.settings, err, tt.want)
		}
	}
}

// given is a check that always gives the same score.
type given Verdict

func (given) Describe() string { return "as given" }

func (g given) Check(_ context.Context, _ *Evidence) (Verdict, error) {
	if g.Message != "" {
		return Verdict{}, errors.New(g.Message)
	}
	return Verdict(g), nil
}

func gradeGiven(t *testing.T, scoring task.Scoring, checks ...task.Check) (Grade, error) {
	spec := task.Task{Scoring: scoring, Checks: checks}.WithDefaults()
	kinds := Kinds{"given": NewKind("", func(g given) (Checker, error) { return g, nil })}
	return kinds.Grade(t.Context(), &Evidence{Task: &spec})
}

func scoring(score float64, options task.CheckOptions) task.Check {
	return task.Check{Kind: "given", Settings: fmt.Appendf(nil, `{"score": %v}`, score), CheckOptions: options}
}

func TestGrade(t *testing.T) {
	type options = task.CheckOptions
	for name, tt := range map[string]struct {
		scoring task.Scoring
		checks  []task.Check
		score   float64
		passed  bool
	}{
		"weighted mean":   {task.Mean, []task.Check{scoring(1, options{Weight: 3}), scoring(0, options{})}, 0.75, false},
		"optional":        {task.Mean, []task.Check{scoring(1, options{}), scoring(0, options{Optional: true})}, 0.5, true},
		"product":         {task.Product, []task.Check{scoring(0.5, options{Weight: 3}), scoring(0.5, options{})}, 0.25, false},
		"at pass_at":      {task.Mean, []task.Check{scoring(math.Nextafter(0.4, 0), options{PassAt: 0.4})}, 0.4, true},
		"below pass_at":   {task.Mean, []task.Check{scoring(0.39, options{PassAt: 0.4})}, 0.39, false},
		"0 never reaches": {task.Mean, []task.Check{scoring(0, options{PassAt: 1e-15})}, 0, false},
	} {
		got, err := gradeGiven(t, tt.scoring, tt.checks...)
		if err != nil || math.Abs(got.Score-tt.score) > 1e-9 || got.Passed != tt.passed || got.Checks[0].Name != "as given" {
			t.Errorf("%s: got %+v, %v; want score %v, passed %t", name, got, err, tt.score, tt.passed)
		}
	}
}

func TestGradeNamesTheCheckAtFault(t *testing.T) {
	good := scoring(1, task.CheckOptions{})
	for want, checks := range map[string][]task.Check{
		"check 2 (as given): broken":    {good, {Kind: "given", Settings: []byte(`{"message": "broken"}`)}},
		"check 1 (novel): this version": {{Kind: "novel"}},
		"no checks":                     nil,
	} {
		if _, err := gradeGiven(t, task.Mean, checks...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestKindBuildsOnceAndForgetsInTime(t *testing.T) {
	builds := 0
	kind := NewKind("", func(int) (Checker, error) { builds++; return given{}, nil })
	for i := range maxRemembered + 1 {
		_, _ = kind.New(fmt.Append(nil, i))
		_, _ = kind.New(fmt.Append(nil, i))
	}
	_, _ = kind.New([]byte("0"))
	if want := maxRemembered + 2; builds != want {
		t.Errorf("built %d checkers, want %d", builds, want)
	}
}

func BenchmarkGrade(b *testing.B) {
	kinds, evidence := Builtin(), newEvidence()
	evidence.Answer = `{"total": 4}`
	evidence.Task.Checks = []task.Check{
		{Kind: "answer", Settings: []byte(`{"schema": {"required": ["total"]}, "number": 4}`)},
		{Kind: "expect", Settings: []byte(field("expression", "json.total == 4 && size(calls) <= 12"))},
	}
	for b.Loop() {
		if grade, err := kinds.Grade(b.Context(), evidence); err != nil || !grade.Passed {
			b.Fatal(grade, err)
		}
	}
}
