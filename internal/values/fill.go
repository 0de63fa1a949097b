package values

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/plain"
	"github.com/trialbox/trialbox/internal/yamlfile"
)

// escape stands for a plain {{.
const escape = "{{{{"

// placeholder's groups are the expression and the closing braces, which are empty if the line lacks them.
var placeholder = regexp.MustCompile(`(?m)\{\{\{\{|\{\{([^{\n].*?)(\}\}|$)`)

// A Writer writes the value of the placeholder at an offset, or says why it cannot stand there.
type Writer func(at int, value any) (string, error)

// Masked returns text with a plain word of the same length for each placeholder, so that it can be parsed.
func Masked(text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(p string) string {
		if p == escape {
			return p
		}
		return strings.Repeat("_", len(p))
	})
}

// FirstUse returns the first placeholder in some text that names one of the values.
func (s *Set) FirstUse(text string) (written string, ok bool) {
	for _, match := range placeholder.FindAllStringSubmatch(text, -1) {
		if slices.ContainsFunc(s.language.compile(match[1]).names, func(name string) bool { return s.rules[name] != nil }) {
			return match[0], true
		}
	}
	return "", false
}

// FillNode fills keys and single values with [Set.FillScalar], as plain text.
func (s *Set) FillNode(node *yamlfile.Node) *yamlfile.Node {
	return node.Rewrite(func(scalar yamlfile.Scalar) *yamlfile.Node { return s.FillScalar(scalar, nil) })
}

// FillScalar returns the node that takes a scalar's place, and records its own mistakes.
// With no writer, a placeholder that is all of a value keeps its type, and any other is plain text.
func (s *Set) FillScalar(scalar yamlfile.Scalar, write Writer) *yamlfile.Node {
	if !strings.Contains(scalar.Text, "{{") {
		return scalar.Node
	}
	s.templates = append(s.templates, strings.Join(scalar.Path, ".")+"\x00"+scalar.Text)
	var whole []any
	if write == nil {
		write = func(_ int, value any) (string, error) {
			if !scalar.Key && placeholder.FindString(scalar.Text) == scalar.Text {
				whole = append(whole, value)
				return "", nil
			}
			return Text(value)
		}
	}
	text, ok := s.fill(scalar.Text, write, func(_ int, problem string) { scalar.Refuse("%s", problem) })
	if !ok {
		return scalar.Refused()
	}
	return scalar.With(s.source(), append(whole, text)[0])
}

// FillText writes each value as quote says. It calls refuse with a line, from 1, and its problem.
func (s *Set) FillText(text string, quote func(string) string, refuse func(line int, problem string)) string {
	if !strings.Contains(text, "{{") {
		return text
	}
	s.templates = append(s.templates, string(blob.Sum([]byte(text))))
	text, _ = s.fill(text, func(_ int, value any) (string, error) {
		written, err := Text(value)
		return quote(written), err
	}, refuse)
	return text
}

func (s *Set) fill(text string, write Writer, refuse func(line int, problem string)) (_ string, ok bool) {
	var out strings.Builder
	done, line, ok := 0, 1, true
	for _, at := range placeholder.FindAllStringSubmatchIndex(text, -1) {
		out.WriteString(text[done:at[0]])
		line += strings.Count(text[done:at[0]], "\n")
		done = at[1]
		written, err := s.fillOne(text, at, write)
		if err != nil && !errors.Is(err, errRecorded) {
			refuse(line, fmt.Sprintf("%s %v", plain.Line(text[at[0]:at[1]], 60), err))
		}
		out.WriteString(written)
		ok = ok && err == nil
	}
	return out.String() + text[done:], ok
}

func (s *Set) fillOne(text string, at []int, write Writer) (string, error) {
	switch {
	case at[2] < 0:
		return "{{", nil
	case at[4] == at[5]:
		return "", errors.New("is not closed on its line; add }}, or write {{{{ for a plain {{")
	}
	value, err := s.evaluate(strings.TrimSpace(text[at[2]:at[3]]))
	if err != nil {
		return "", err
	}
	return write(at[0], value)
}

// source names the attempt in a mistake that the first did not have.
func (s *Set) source() string {
	if s.lot.Attempt == 1 {
		return ""
	}
	return fmt.Sprint("attempt ", s.lot.Attempt)
}
