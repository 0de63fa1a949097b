package report

import (
	"bytes"
	"fmt"
	"html"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	gmhtml "github.com/yuin/goldmark/renderer/html"

	"github.com/trialbox/trialbox/internal/analysis"
	"github.com/trialbox/trialbox/internal/diagnosis"
	"github.com/trialbox/trialbox/internal/plain"
	"github.com/trialbox/trialbox/internal/store"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/trial"
)

func written(write func(io.Writer) error) string {
	var out bytes.Buffer
	ok(write(&out))
	return out.String()
}

// gatedRun has two agents, every outcome, and a gate of every status.
func gatedRun(t *testing.T, second string) (*fixture, analysis.Summary) {
	f := newFixture(t, 2, sixTasks()[:4], task.Agent{Name: "old", Kind: "react"}, task.Agent{Name: "new", Kind: "react"})
	f.record("old", "pp pp pf pp", priced())
	f.record("new", second, trajectory.Spend{Calls: 1, Unmetered: 1})
	s := f.summary()
	s.Gates = []analysis.Gate{
		{Kind: analysis.MinPassRate, Agent: "old", Status: analysis.GatePassed, Reason: "The pass rate is 88%."},
		{Kind: analysis.MustPass, Agent: "new", Status: analysis.GateFailed, Blocks: true, Reason: "It failed 整理发票."},
		{Kind: analysis.NoRegression, Agent: "new", Status: analysis.GateInconclusive, Reason: "It fell 2.5 points.", Notes: []string{"Use --attempts 3."}},
	}
	return f, s
}

// runOf has text in every place that a user, an agent or a model can fill.
func runOf(text string, tasks, agents int) analysis.Summary {
	run := store.Run{ID: "0123abcd", Halt: text, Plan: store.Plan{Attempts: 2}}
	var specs []task.Task
	var trials []store.Trial
	var gates []analysis.Gate
	for i := range tasks {
		specs = append(specs, task.Task{Key: task.Key{Suite: text, ID: fmt.Sprint(text, i)}, Caveats: []string{text}})
	}
	for i := range agents {
		agent := fmt.Sprint(text, i)
		run.Plan.Agents = append(run.Plan.Agents, task.Agent{Name: agent})
		gates = append(gates, analysis.Gate{Kind: analysis.MustPass, Agent: agent, Status: analysis.GateFailed, Blocks: true, Reason: text, Notes: []string{text}})
		for j, spec := range specs {
			t := store.Trial{ID: "98baf3e599c7", Key: store.Key{Task: spec.Key, Agent: agent, Attempt: 1}}
			t.Outcome = []trial.Outcome{trial.Passed, trial.Failed, trial.Failed, trial.Errored}[(i+j)%4]
			t.Reason, t.Diagnosis = text, diagnosis.Diagnosis{Check: spec.ID}
			trials = append(trials, t)
		}
	}
	s := analysis.Summarize(run, specs, trials, nil)
	s.Gates = gates
	return s
}

func markdownOf(s analysis.Summary) string {
	return written(func(w io.Writer) error { return Markdown(w, s) })
}

// render lets HTML through, so that any that got into the Markdown shows.
func render(markdown string) string {
	gfm := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote), goldmark.WithRendererOptions(gmhtml.WithUnsafe()))
	return written(func(w io.Writer) error { return gfm.Convert([]byte(markdown), w) })
}

func TestMarkdown(t *testing.T) {
	f, s := gatedRun(t, "pp hh fp pp")
	golden(t, "gated.md", f.steady(markdownOf(s)))
}

func TestHeadline(t *testing.T) {
	done := analysis.Counts{Planned: 4, Scored: 4, Passed: 3}
	passed, failed := analysis.Gate{Status: analysis.GatePassed}, analysis.Gate{Status: analysis.GateFailed}
	unsettled := analysis.Gate{Status: analysis.GateInconclusive}
	for want, s := range map[string]analysis.Summary{
		"3 of 4 trials passed":                  {Counts: done},
		"every gate passed":                     {Counts: done, Gates: []analysis.Gate{passed}},
		"1 of 2 gates inconclusive":             {Counts: done, Gates: []analysis.Gate{passed, unsettled}},
		"1 of 2 gates failed":                   {Counts: done, Gates: []analysis.Gate{unsettled, failed}},
		"incomplete, with 3 of 4 trials scored": {Counts: analysis.Counts{Planned: 4, Scored: 3}, Gates: []analysis.Gate{passed}},
	} {
		if got := headline(s); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

var (
	codeElement = regexp.MustCompile(`<code>[^<]*</code>`)
	htmlTag     = regexp.MustCompile(`<[^>]*>`)

	// What GitHub makes into mentions, references, emoji and mathematics once it has the HTML.
	activeOnGitHub = regexp.MustCompile(`@|#\d|(?i:gh-\d)|[0-9a-f]{7}|:\w+:|\$[^0\s]`)
)

func FuzzMarkdownKeepsText(f *testing.F) {
	for _, text := range []string{
		"<img src=x> </details> <!--", "[a](https://a.example) ![b](c) [^1] <https://a.example>", "https://a.example www.a.example www. a@b.example",
		"@someone (@org/team) #12 GH-12 org/repo#3 deadbeef1 :smile: $x$", "a | b \\| c \\\\| d |", "` `` ``` `a` b` `@x", "`a``b` `c`d`e`", "`", "\\",
		"**a** _b_ ~~c~~ &amp; &#64;x", "a\n\n# b\r\n---\n> c\x1b[2J\xff\u202e", "1. a", "2)", "- a", "---", "[ ] a", "` `", "(` `)", "(:x:)", "整理，发票。",
	} {
		f.Add(text)
	}
	structure := func(page string) []string { return htmlTag.FindAllString(codeElement.ReplaceAllString(page, ""), -1) }
	want := structure(render(markdownOf(runOf("plain", 4, 2))))
	f.Fuzz(func(t *testing.T, text string) {
		if line := plain.Line(text, 1000); line == "" || len(line) > 80 {
			return // a section may be cut short
		}
		page := render(markdownOf(runOf(text, 4, 2)))
		if !slices.Equal(structure(page), want) {
			t.Errorf("the text changed the structure:\n%s", page)
		}
		if found := activeOnGitHub.FindString(html.UnescapeString(codeElement.ReplaceAllString(page, "x"))); found != "" {
			t.Errorf("%q is outside code:\n%s", found, page)
		}
		if !strings.Contains(html.UnescapeString(page), "<td><code>"+name(text)+"</code></td>") {
			t.Errorf("no cell has the text as it is:\n%s", page)
		}
	})
}

func TestMarkdownFitsAComment(t *testing.T) {
	const limit = 65_536
	for _, text := range []string{"x", strings.Repeat("长|`", 500)} {
		markdown := markdownOf(runOf(text, 200, 30))
		page := render(markdown)
		if len(markdown) > limit*9/10 || !strings.Contains(page, " more, in ") || strings.Count(page, "</details>") != 5 {
			t.Errorf("got %d bytes, want five folds, cut well short of %d:\n%.2000s", len(markdown), limit, markdown)
		}
	}
}
