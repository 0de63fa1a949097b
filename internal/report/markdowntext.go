package report

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/trialbox/trialbox/internal/plain"
)

// maxSection is the most bytes in one list or table. All of them together stay under
// GitHub's limit of 65,536 characters for a comment, with room for a workflow to add to it.
const maxSection = 6000

// A comment gathers GitHub Flavored Markdown. Its methods take Markdown, which [code] and [prose] make of untrusted text.
type comment struct{ strings.Builder }

func (c *comment) block(text string) { c.WriteString(text + "\n\n") }

// lines writes as many as fit in a section, and counts the rest.
func (c *comment) lines(head string, n int, line func(i int) string) {
	if n == 0 {
		return
	}
	end := c.Len() + maxSection
	c.WriteString(head)
	for i := range n {
		text := line(i) + "\n"
		if c.Len()+len(text) > end {
			c.block(fmt.Sprintf("\nAnd %d more, %s.", n-i, inJSON))
			return
		}
		c.WriteString(text)
	}
	c.WriteString("\n")
}

func (c *comment) list(n int, item func(i int) string) {
	c.lines("", n, func(i int) string { return "- " + item(i) })
}

func (c *comment) table(header []string, n int, row func(i int) []string) {
	c.lines(tableRow(header)+"\n"+strings.Repeat("|---", len(header))+"|\n", n, func(i int) string { return tableRow(row(i)) })
}

func tableRow(cells []string) string {
	escaped := make([]string, len(cells))
	for i, cell := range cells {
		escaped[i] = strings.ReplaceAll(cell, "|", `\|`)
	}
	return "| " + strings.Join(escaped, " | ") + " |"
}

// foldedTable hides a table behind its title, which is HTML and must not hold untrusted text.
func (c *comment) foldedTable(title string, header []string, n int, row func(i int) []string) {
	if n > 0 {
		c.block(fmt.Sprintf("<details><summary>%s (%d)</summary>", title, n))
		c.table(header, n, row)
		c.block("</details>")
	}
}

// code shows a name or other short text as it is. Backslashes would not do: GitHub looks for
// mentions, references and emoji after it has removed them, everywhere but in code.
func code(s string) string {
	if s = name(s); s == "" {
		return ""
	}
	fence := "`"
	for strings.Contains(s, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		s = " " + s + " "
	}
	return fence + s + fence
}

var (
	// A word is kept whole with any `command` in it. Its groups are opening punctuation, the word proper, and closing punctuation.
	proseWord = regexp.MustCompile("(\\(?)((?:`[^`]+`|\\S)+?)(\\)?[,.;:]?)( |$)")

	quotedWord   = regexp.MustCompile("^`([^` ][^`]*)`$")
	ordinaryWord = regexp.MustCompile(`^(?:[[:alnum:][:^ascii:]]+(?:[-'][[:alnum:][:^ascii:]]+)*|[-+−]?[0-9][0-9.,–-]*%?)$`)
	linkedWord   = regexp.MustCompile(`(?i)gh-\d|[[:xdigit:]]{7}|www`) // an issue, a commit, a site
	listMarker   = regexp.MustCompile(`^(\d+)([.)])( |$)`)
)

// prose shows a sentence that may have untrusted text anywhere in it. Every word but an ordinary one becomes code.
func prose(s string) string {
	var out strings.Builder
	for _, part := range proseWord.FindAllStringSubmatch(plain.Line(s, 1000), -1) {
		word := part[2]
		if command := quotedWord.FindStringSubmatch(word); command != nil {
			word = code(command[1])
		} else if !ordinaryWord.MatchString(word) || linkedWord.MatchString(word) {
			word = code(word)
		}
		out.WriteString(part[1] + word + part[3] + part[4])
	}
	return listMarker.ReplaceAllString(out.String(), `$1\$2$3`)
}
