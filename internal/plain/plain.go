// Package plain makes untrusted text safe to show: it cannot move a cursor, retitle a window or reorder a line.
package plain

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Text spells out invalid bytes and control characters, as in `\x1b`. It keeps tabs and line ends, with CRLF as LF.
func Text(s string) string {
	return strings.ReplaceAll(Data(strings.ReplaceAll(s, "\r\n", "\n")), "\r", `\x0d`)
}

// Data is [Text] for a model rather than a screen: it keeps carriage returns, which a task may turn on.
func Data(s string) string {
	var out strings.Builder
	out.Grow(len(s))
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == '\n' || r == '\t' || r == '\r':
			out.WriteRune(r)
		case size == 1 && (r == utf8.RuneError || unicode.IsControl(r)):
			fmt.Fprintf(&out, `\x%02x`, s[0])
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
		s = s[size:]
	}
	return out.String()
}

// Line is [Text] on one line of at most limit characters; a longer one ends in an ellipsis.
func Line(s string, limit int) string {
	line := strings.Join(strings.Fields(Text(s)), " ")
	if utf8.RuneCountInString(line) <= limit {
		return line
	}
	return string([]rune(line)[:max(limit-1, 0)]) + "…"
}

// Count writes a number with its noun, which takes an s unless there is one.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
