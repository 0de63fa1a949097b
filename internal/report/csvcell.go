package report

import (
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/trialbox/trialbox/internal/plain"
)

// maxCell is under Excel's limit of 32,767 UTF-16 units, past which a cell's text spills into other cells.
const maxCell = 32_000

// textCell makes untrusted text into a cell that a spreadsheet neither runs nor converts.
func textCell(s string) string {
	if !simple(s) {
		s = disarmFormulas(plain.Text(s))
	}
	if convertible(s) {
		s = "'" + s
	}
	if len(s) <= maxCell {
		return s
	}
	units := 0
	for i, r := range s {
		if units += utf16.RuneLen(r); units > maxCell {
			return s[:i] + "…"
		}
	}
	return s
}

// simple is a quick test that most text passes: it is printable ASCII or line ends, with no sign where a cell could begin.
func simple(s string) bool {
	atStart := true
	for i := range len(s) {
		c := s[i]
		if c > '~' || c < ' ' && c != '\n' || atStart && c < 'A' && (c < '0' || c > '9') {
			return false
		}
		atStart = c == ';' || c == '\n'
	}
	return true
}

// disarmFormulas puts an apostrophe before each sign that could open a formula. A cell may also begin after
// a semicolon, tab or line end, since a spreadsheet that is set to another separator ignores the quotes around it.
func disarmFormulas(s string) string {
	var out strings.Builder
	copied, atStart := 0, true
	for i, r := range s {
		switch {
		case r == ';' || r == '\t' || r == '\n':
			atStart = true
		case !atStart || r == '"' || unicode.IsSpace(r):
		case strings.ContainsRune("=+-@＝＋－＠", r):
			out.WriteString(s[copied:i] + "'")
			copied, atStart = i, false
		default:
			atStart = false
		}
	}
	return out.String() + s[copied:]
}

// convertible reports whether a spreadsheet might read text as a number, date, time, truth value or error.
func convertible(s string) bool {
	switch s = strings.TrimSpace(s); {
	case strings.HasPrefix(s, "'"):
		return false
	case strings.HasPrefix(s, "#"), strings.EqualFold(s, "true"), strings.EqualFold(s, "false"):
		return true
	}
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return !unicode.IsLetter(r) }) {
		if !partOfValue(strings.ToLower(word)) {
			return false
		}
	}
	return strings.ContainsFunc(s, unicode.IsDigit)
}

// partOfValue reports whether a word can stand in a number, date or time.
func partOfValue(word string) bool {
	switch word {
	case "e", "t", "z", "a", "p", "am", "pm", "年", "月", "日", "时", "分", "秒", "上午", "下午":
		return true
	}
	const months = " january february march april may june july august september october november december"
	return len(word) >= 3 && strings.Contains(months, " "+word)
}
