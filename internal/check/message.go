package check

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// How many characters a message gives to one value, and to a description or an error.
const (
	valueWidth = 80
	lineWidth  = 240
)

// Failf returns a score of 0 with its reason.
func Failf(format string, args ...any) Verdict {
	return Verdict{Message: fmt.Sprintf(format, args...)}
}

// flagf is [Failf] for when the check itself misbehaved.
func flagf(format string, args ...any) Verdict {
	return Verdict{Message: fmt.Sprintf(format, args...), Flagged: true}
}

// Quote shows the start of any text in a message, on one line and with nothing invisible.
func Quote(text string) string {
	characters := 0
	for i := range text {
		if characters == valueWidth {
			return strconv.Quote(text[:i]) + "…"
		}
		characters++
	}
	return strconv.Quote(text)
}

// difference says how two unequal texts differ: in full if they are short, or else where they first do.
func difference(want, found string) string {
	if len(want) <= valueWidth && len(found) <= valueWidth && !strings.Contains(want, "\n") {
		return fmt.Sprintf("wanted %s, found %s", Quote(want), Quote(found))
	}
	same := 0
	for same < min(len(want), len(found)) && want[same] == found[same] {
		same++
	}
	if same == len(want) && found[same] == '\n' || same == len(found) && want[same] == '\n' {
		want, found, same = want+"\n", found+"\n", same+1 // the shorter one lacks a whole line
	}
	lineStart := strings.LastIndexByte(want[:same], '\n') + 1
	from := max(lineStart, same-valueWidth/2)
	for from > lineStart && !utf8.RuneStart(want[from]) {
		from--
	}
	excerpt := func(text string) string {
		line, _, _ := strings.Cut(text[from:], "\n")
		switch {
		case from == len(text):
			return "the end"
		case from > lineStart:
			return "…" + Quote(line)
		}
		return Quote(line)
	}
	return fmt.Sprintf("at line %d, wanted %s, found %s", 1+strings.Count(want[:same], "\n"), excerpt(want), excerpt(found))
}
