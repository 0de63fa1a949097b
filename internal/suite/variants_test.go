package suite_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/task"
)

func TestValuesKeepTheirTypeAndStayText(t *testing.T) {
	spec := mustLoad(t, newLoader(t), files{"s/task.yaml": `
values: {who: "O'Neil (x)", n: 12, zip: "12", paths: [/a, /b]}
instruction: "{{who}} has {{n}}, not {{{{n}}."
limits: {steps: "{{n}}"}
artifacts: "{{paths}}"
solution: [{tool: a, arguments: {n: "{{n}}", zip: "{{zip}}", "k{{n}}": "{{paths}}", command: "echo {{who}}"}}]
wrong: [{why: "{{n}}", shell: "echo {{who}}"}]
checks:
  - answer: {matches: "{{who}}"}
  - expect: size(answer) == {{n}} && answer in {{paths}} && answer != {{who}} && answer != '{{who}} {{n}}'
`})[0]
	got := []string{
		spec.Instruction, fmt.Sprint(spec.Limits.Steps, spec.Artifacts), string(spec.Solution.Actions[0].Arguments), spec.Wrong[0].Shell,
		string(spec.Checks[0].Settings), strings.ReplaceAll(string(spec.Checks[1].Settings), `\u0026`, "&"), string(spec.Variation),
	}
	want := []string{
		"O'Neil (x) has 12, not {{n}}.", "12 [/a /b]", `{"n":12,"zip":"12","k12":["/a","/b"],"command":"echo 'O'\\''Neil (x)'"}`, `echo 'O'\''Neil (x)'`,
		`{"matches":"(?:O'Neil \\(x\\))"}`,
		`{"expression":"size(answer) == dyn(12) && answer in dyn([\"/a\",\"/b\"]) && answer != (\"O'Neil (x)\") && answer != 'O\\'Neil (x) 12'"}`, "",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func twinned(folder string) files {
	return files{
		folder + "/task.yaml": `
values: {n: {from: 1, to: 1000000}, total: "{{price * n}}"}
tags: {area: shop}
services: {notes: {seed: n.yaml}, still: {kind: notes, seed: still.yaml}}
checks: [{answer: "{{total}}"}, {expect: "size(answer) < {{n}}"}]
twins:
  en: {instruction: "{{who}} buys {{n}}.", values: {price: 2, who: {one_of: [A1, A2, A3]}}}
  zh: {instruction: "{{who}} 买 {{n}}。", values: {price: 0.5, who: {one_of: [甲1, 甲2, 甲3]}}, tags: {script: hans}}
`,
		folder + "/n.yaml": `["{{n}}"]`, folder + "/zh/n.yaml": `[zh, "{{n}}"]`, folder + "/still.yaml": `["{{price}}"]`,
		folder + "/files/a.txt.tmpl": "n={{n}}", folder + "/files/b/c": "{{n}}", folder + "/files/b.txt": "shared",
		folder + "/zh/files/b": "own", folder + "/zh/deep/task.yaml": "not a task",
	}
}

func TestTwinsShareTheirDraws(t *testing.T) {
	loader, loads := withNotes(t)
	loader.Attempts = 3
	tasks := mustLoad(t, loader, twinned("s/shop"))
	if keys(tasks) != "s/shop-en s/shop-zh" || *loads != 2*(3+1) {
		t.Fatalf("got %s in %d loads", keys(tasks), *loads)
	}
	drawn := map[int]bool{}
	for attempt := 1; attempt <= 3; attempt++ {
		en, zh := tasks[0].Attempt(attempt), tasks[1].Attempt(attempt)
		var who, n int
		if _, err := fmt.Sscanf(en.Instruction, "A%d buys %d.", &who, &n); err != nil {
			t.Fatal(err)
		}
		drawn[n] = true
		got := []any{zh.Instruction, zh.Tags, seeds(t, loader, en), seeds(t, loader, zh), contents(en.Files), contents(zh.Files), string(en.Checks[0].Settings)}
		want := []any{
			fmt.Sprintf("甲%d 买 %d。", who, n), map[string]string{"area": "shop", "script": "hans", "language": "zh", "twin": "shop"},
			fmt.Sprintf("notes=[%d];still=[2];", n), fmt.Sprintf(`notes=["zh",%d];still=[0.5];`, n),
			[]string{holding("a.txt", fmt.Sprint("n=", n)), "b ", holding("b/c", "{{n}}"), holding("b.txt", "shared")},
			[]string{holding("a.txt", fmt.Sprint("n=", n)), holding("b", "own"), holding("b.txt", "shared")},
			fmt.Sprintf(`{"equals":"%d"}`, 2*n),
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("attempt %d (-want +got):\n%s", attempt, diff)
		}
	}
	if len(drawn) != 3 {
		t.Errorf("three attempts drew %v", drawn)
	}
}

func holding(path, content string) string { return path + " " + string(blob.Sum([]byte(content))) }

func contents(files task.Files) (all []string) {
	for _, f := range files {
		all = append(all, f.Path+" "+string(f.Digest))
	}
	return all
}

func TestTheDigestFollowsRulesAndTemplatesButNotAttempts(t *testing.T) {
	base := files{
		"s/task.yaml":     "values: {n: {one_of: [1, 1]}}\ninstruction: Add {{n}}.\nchecks: {answer: 4}\nservices: {notes: {seed: n.yaml}}\ntags: {a: '{{n}}'}",
		"s/n.yaml":        "['{{n}}']",
		"s/hidden/a.tmpl": "{{n}}",
	}
	loader, _ := withNotes(t)
	want := mustLoad(t, loader, base)[0].Digest()
	loader.Attempts = 1000
	if many := mustLoad(t, loader, base)[0]; many.Digest() != want || len(many.Variants) != 63 || many.Attempt(66) != &many.Variants[0] {
		t.Errorf("with more attempts: %d variants, and the digest %s for %s", len(many.Variants), many.Digest(), want)
	}
	for _, edit := range []struct {
		file, old, new string
		changes        bool
	}{
		{"s/task.yaml", "[1, 1]", "[1, 1, 1]", true},
		{"s/task.yaml", "Add {{n}}", "Add {{n * n}}", true},
		{"s/n.yaml", "{{n}}", "{{n * n}}", true},
		{"s/hidden/a.tmpl", "{{n}}", "{{n * n}}", true},
		{"s/task.yaml", "'{{n}}'}", "'{{n * n}}'} # Tags do not count.", false},
	} {
		edited := maps.Clone(base)
		edited[edit.file] = strings.Replace(base[edit.file], edit.old, edit.new, 1)
		if changed := mustLoad(t, loader, edited)[0].Digest() != want; changed != edit.changes {
			t.Errorf("%v: changed = %v", edit, changed)
		}
	}
}

func TestATaskWithoutValuesIsNotFilled(t *testing.T) {
	spec := mustLoad(t, newLoader(t), files{"s/task.yaml": "instruction: Mend {{x}}.\nchecks: {answer: 4}", "s/files/a.tmpl": "{{x}}"})[0]
	if spec.Instruction != "Mend {{x}}." || contents(spec.Files)[0] != holding("a.tmpl", "{{x}}") {
		t.Errorf("got %q and %v", spec.Instruction, spec.Files)
	}
}

func TestInlineTasksHaveTwinsAndValues(t *testing.T) {
	tasks := mustLoad(t, newLoader(t), files{"s/suite.yaml": `
defaults: {checks: {answer: 4}, limits: {steps: 3}}
tasks:
  - {id: a, values: {n: 2}, limits: {time: 1m}, twins: {en: {instruction: "Add {{n}}."}, zh: {instruction: "加 {{n}}", values: {n: 3}, limits: {steps: 4}}}}
`})
	if got := fmt.Sprint(keys(tasks), tasks[0].Instruction, tasks[1].Instruction, tasks[0].Limits.Steps, tasks[1].Limits.Steps, tasks[1].Limits.Time); got != "s/a-en s/a-zhAdd 2.加 33 4 1m0s" {
		t.Error(got)
	}
}

func TestMistakesInValuesAreReportedOnce(t *testing.T) {
	loader := newLoader(t)
	loader.Attempts = 8
	const start = minimal + "values: {price: {from: 1, to: 99}, bit: {one_of: [0, 1]}}\ntwins: {en: {}, zh: {}}\n"
	for source, want := range map[string]string{
		"solution: echo {{prise}}":           `5:11: {{prise}} uses "prise", which is not among the values; did you mean "price"?`,
		"solution: {{price}}":                "5:12: YAML reads {{ at the start of a value as a mapping; put quotes",
		"solution: {{price}} each":           "5:21: YAML reads {{ at the start of a value as a mapping; put quotes",
		"solution: echo $(( {{price}} ))":    "5:11: {{price}} cannot be quoted",
		"limits: {steps: '{{-price}}'}":      "5:17: steps cannot be -",
		"tags: {'a{{0}}': x, 'a{{0*1}}': y}": `5:21: "a0" is already set`,
	} {
		_, err := loader.LoadFS(t.Context(), files{"s/task.yaml": start + source}.fs(), "s")
		wantLines(t, err, "s/task.yaml:"+want)
	}
	_, err := loader.LoadFS(t.Context(), files{"s/task.yaml": start, "s/files/a.tmpl": "\n{{x}}"}.fs(), "s")
	wantLines(t, err, `s/files/a.tmpl:2: {{x}} uses "x"`)
	_, err = loader.LoadFS(t.Context(), files{"s/suite.yaml": "defaults: {instruction: 'Add {{n}}.'}", "s/a/task.yaml": "values: {n: 1}\nchecks: {answer: 4}"}.fs(), "s")
	wantLines(t, err, "s/suite.yaml:1:25: for a, {{n}} is not filled in defaults")
}

func BenchmarkLoad48TasksOf3Attempts(b *testing.B) {
	loader, _ := withNotes(b)
	loader.Attempts = 3
	all := files{}
	for i := range 24 {
		maps.Copy(all, twinned(fmt.Sprint("s/shop", i)))
	}
	for b.Loop() {
		mustLoad(b, loader, all)
	}
}
