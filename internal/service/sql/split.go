package sql

import (
	"regexp"
	"strings"
)

// A statement has no semicolon at its end, and no comment around it.
type statement struct {
	text string
	line int // from 1
}

var (
	token   = regexp.MustCompile(`^(?s:\s+|--[^\n]*|/\*.*?(?:\*/|$)|'[^']*'?|"[^"]*"?|` + "`[^`]*`?" + `|\[[^\]]*\]?|\w+|.)`)
	trigger = regexp.MustCompile(`^(?i)CREATE\s+(TEMP\s+|TEMPORARY\s+)?TRIGGER\b`)
)

// split finds the statements of a script, so that each can have its own result and line. No limit depends on it.
func split(script string) (statements []statement) {
	var current statement
	var last [2]string // the tokens before this one
	start, line := 0, 1
	for at := 0; at < len(script); {
		word := token.FindString(script[at:])
		switch {
		case strings.TrimSpace(word) == "" || strings.HasPrefix(word, "--") || strings.HasPrefix(word, "/*"):
		case word == ";" && (!trigger.MatchString(current.text) || last[0] == ";" && strings.EqualFold(last[1], "END")):
			if current.text != "" {
				statements = append(statements, current)
			}
			current = statement{}
		default:
			if current.text == "" {
				start, current.line = at, line
			}
			current.text, last = script[start:at+len(word)], [2]string{last[1], word}
		}
		at, line = at+len(word), line+strings.Count(word, "\n")
	}
	if current.text != "" {
		statements = append(statements, current)
	}
	return statements
}
