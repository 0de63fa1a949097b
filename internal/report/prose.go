package report

import (
	"regexp"
	"strings"

	"charm.land/lipgloss/v2"
)

// widestProse is the widest that an author is taken to have wrapped text.
const widestProse = 160

// runsOn matches the two characters around a line break within prose, unlike those between list items, records or lines of code.
var runsOn = regexp.MustCompile(`^(.\n[\p{Ll}\p{Han}]|[\p{Ll},.;?!]\n[\p{Lu}"(` + "`" + `])$`)

// reflow undoes the line breaks of prose that was wrapped at more than width, so that wrapping it again leaves no stubs.
func reflow(text string, width int) string {
	var out strings.Builder
	lines := strings.Split(text, "\n")
	fenced, joined := false, false
	for i, line := range lines[:len(lines)-1] {
		out.WriteString(line)
		fenced = fenced != strings.HasPrefix(line, "```")
		least := width
		if joined { // the paragraph is known to be wrapped, and its lines need not all be too wide
			least = width * 3 / 4
		}
		if have := lipgloss.Width(line); fenced || have <= least || have > widestProse || lines[i+1] == "" {
			joined = false
			out.WriteByte('\n')
			continue
		}
		before, after := []rune(line), string([]rune(lines[i+1])[0])
		last := string(before[len(before)-1])
		switch joined = isProse(line) && runsOn.MatchString(last+"\n"+after); {
		case !joined:
			out.WriteByte('\n')
		case lipgloss.Width(last+after) < 4: // Chinese has no spaces
			out.WriteByte(' ')
		}
	}
	return out.String() + lines[len(lines)-1]
}

// isProse reports whether a line has words, as a row of data has not.
func isProse(line string) bool {
	return strings.Count(line, " ") > strings.Count(line, ",") || strings.ContainsAny(line, "，。")
}
