package user

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// words is text in lower case and without punctuation, with a space around each word. Each Chinese character is a word.
type words string

func fold(text string) words {
	var spaced strings.Builder
	for _, r := range strings.ToLower(norm.NFKC.String(text)) {
		switch {
		case unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
			spaced.WriteString(" " + string(r) + " ")
		case unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark):
			spaced.WriteRune(r)
		default:
			spaced.WriteByte(' ')
		}
	}
	return words(" " + strings.Join(strings.Fields(spaced.String()), " ") + " ")
}

// index returns where the first of the phrases begins, or -1. A phrase may have a plural's or a verb's ending.
func (w words) index(phrases ...string) int {
	first := -1
	for _, phrase := range phrases {
		stem := strings.TrimSuffix(string(fold(phrase)), " ")
		if strings.TrimSpace(stem) == "" {
			continue
		}
		for _, ending := range []string{" ", "s ", "es ", "d ", "ed ", "ing "} {
			if at := strings.Index(string(w), stem+ending); at >= 0 && (first < 0 || at < first) {
				first = at
			}
		}
	}
	return first
}
