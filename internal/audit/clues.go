package audit

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/trialbox/trialbox/internal/check"
	"github.com/trialbox/trialbox/internal/task"
)

// Below these lengths, in characters, a value or a passage turns up by chance.
const (
	shortestValue   = 6
	shortestPassage = 20
)

// maxClues bounds the time that a search takes.
const maxClues = 200

// A clue is text that the agent should have to work for.
type clue struct {
	text   string // see normal
	what   string
	kind   clueKind
	hidden string // the name of the hidden file that it is all of
}

type clueKind int

const (
	value    clueKind = iota // a result, which the task's inputs may rightly hold among other things
	passage                  // a long text, which is nowhere by chance
	fragment                 // a part of the solution, which is telling only in a repository's history
)

// normal makes text comparable, whatever its indentation and line ends.
func normal(text string) string { return strings.Join(strings.Fields(text), " ") }

// in reports whether normal text gives the clue away. A short one must be all of it.
func (c clue) in(text string) bool {
	return text == c.text || !c.short() && mentions(text, c.text)
}

func (c clue) short() bool { return utf8.RuneCountInString(c.text) < shortestValue }

var (
	token  = regexp.MustCompile(`[A-Za-z0-9][A-Za-z0-9_-]{6,}[A-Za-z0-9]`)
	marker = regexp.MustCompile(`[A-Za-z].*\d{3}|\d{3}.*[A-Za-z]`) // a made-up code, rather than a word
)

type clues []clue

func (all *clues) add(c clue) {
	c.text = normal(c.text)
	if c.kind == passage && utf8.RuneCountInString(c.text) < shortestPassage {
		c.kind = value
	}
	if c.text != "" && len(*all) < maxClues && !slices.ContainsFunc(*all, func(old clue) bool { return old.text == c.text && old.hidden == c.hidden }) {
		*all = append(*all, c)
	}
}

// gatherClues lists what is expected, what the solution says and makes, and what is hidden.
func (e *exam) gatherClues(ctx context.Context) (all clues, _ error) {
	expect := func(text string) { all.add(clue{text: text, what: "the expected " + check.Quote(normal(text))}) }
	expect(e.solved.Answer)
	for _, c := range e.spec.Checks {
		for _, wanted := range gjson.GetBytes(c.Settings, "[equals,number,reference,contains]|@flatten").Array() {
			expect(wanted.String())
		}
	}
	if script := normal(e.solutionText()); len(script) >= shortestPassage {
		all.add(clue{text: script, what: "the solution", kind: passage})
	}
	for _, file := range e.spec.Hidden {
		content, err := e.read(ctx, &file)
		if err != nil {
			return nil, err
		}
		all.add(clue{text: content, what: "hidden/" + file.Path, kind: passage, hidden: path.Base(file.Path)})
	}
	for _, word := range token.FindAllString(e.solutionText(), -1) {
		if marker.MatchString(word) {
			all.add(clue{text: word, what: "the solution's " + check.Quote(word), kind: fragment})
		}
	}
	for _, change := range work(e.solved.Changes) {
		if err := e.addResult(ctx, &all, change); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// addResult adds a file that the solution writes, and each line that it adds to an existing one.
func (e *exam) addResult(ctx context.Context, all *clues, change task.Change) error {
	before, after, err := e.readChange(ctx, change)
	what := "the solution's " + e.show(change.Path)
	all.add(clue{text: after, what: what})
	if change.Kind == task.Modified {
		for _, line := range newLines(before, after) {
			if len(normal(line)) >= shortestPassage {
				all.add(clue{text: line, what: "a line of " + what, kind: fragment})
			}
		}
	}
	return err
}

func (e *exam) readChange(ctx context.Context, change task.Change) (before, after string, err error) {
	if before, err = e.read(ctx, change.Before); err == nil {
		after, err = e.read(ctx, change.After)
	}
	return before, after, err
}

// newLines returns the lines of after, with their ends, that are neither blank nor in before.
func newLines(before, after string) (lines []string) {
	old := map[string]bool{"": true}
	for line := range strings.Lines(before) {
		old[strings.TrimSpace(line)] = true
	}
	for line := range strings.Lines(after) {
		if !old[strings.TrimSpace(line)] {
			lines = append(lines, line)
		}
	}
	return lines
}
