package suite

import (
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A quoter writes a cell so that, at its place in some source, it is text and no more.
type quoter func(cell string) string

// A language reads source, and returns what gives the quoter for an offset in it, or why none is safe there.
type language func(source string) func(at int) (quoter, error)

var (
	shellField = regexp.MustCompile(`^(environment\.(setup|shell_start)|host\.(setup|state|teardown)|checks\.(run|script)(\.command)?|` +
		`services\.\w+\.(setup|command|state(\.command)?|tools(\.\w+)?\.command)|` +
		`(solution|wrong)(\.shell|(\.actions)?\.arguments\.command)?)$`)
	sqlField     = regexp.MustCompile(`^(services|faults\.change)\.\w+\.sql$`)
	patternField = regexp.MustCompile(`^checks\.\w+\.((.*\.)?matches|schema\.(.*\.)?pattern)$`)
	celToken     = regexp.MustCompile(`(?s)//[^\n]*|[rR][bB]?(""".*?"""|'''.*?'''|"[^"]*"|'[^']*')|` +
		`"""(\\.|.)*?"""|'''(\\.|.)*?'''|"(\\.|[^"\\])*"|'(\\.|[^'\\])*'`)
)

// languageAt returns the language of the task field at a path, or nil if it is plain text.
func languageAt(path []string) language {
	switch field := strings.Join(path, "."); {
	case strings.HasPrefix(field, "host.") && runtime.GOOS == "windows":
		return everywhere(nil, errors.New("cannot be quoted for cmd.exe, which runs host commands on Windows; remove it"))
	case shellField.MatchString(field):
		return shellLanguage
	case patternField.MatchString(field):
		return patternLanguage
	case sqlField.MatchString(field):
		return everywhere(strings.NewReplacer("'", "''").Replace, nil)
	case isExpression(path):
		return celLanguage
	}
	return nil
}

func isExpression(path []string) bool {
	field := strings.Join(path, ".")
	return field == "checks.expect" || field == "checks.expect.expression"
}

// everywhere returns a language in which the place makes no difference.
func everywhere(quote quoter, err error) language {
	return func(string) func(int) (quoter, error) {
		return func(int) (quoter, error) { return quote, err }
	}
}

func shellLanguage(source string) func(int) (quoter, error) {
	script, err := syntax.NewParser().Parse(strings.NewReader(source), "")
	return func(at int) (quoter, error) {
		if err != nil {
			return nil, fmt.Errorf("is in a script that cannot be parsed (%w); mend the script", err)
		}
		open, ok := shellQuoteAt(script, at)
		if !ok || strings.HasSuffix(source[:at], `\`) {
			return nil, errors.New(`cannot be quoted in a here-document, a comment, arithmetic, backquotes or ${...}, or after \ or $; ` +
				`set a variable on an earlier line, as in value={{name}}, and use that`)
		}
		// Any open quote is closed around the cell's own.
		return func(cell string) string { return open + "'" + strings.ReplaceAll(cell, "'", `'\''`) + "'" + open }, nil
	}
}

// shellQuoteAt returns the quote that is open at an offset, if any, and whether the shell takes what is there as literal text.
func shellQuoteAt(script *syntax.File, at int) (open string, ok bool) {
	holds := func(n syntax.Node) bool { return int(n.Pos().Offset()) <= at && at < int(n.End().Offset()) }
	isLiteral := func(part syntax.WordPart) bool {
		_, literal := part.(*syntax.Lit)
		return literal && holds(part)
	}
	syntax.Walk(script, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Word:
			ok = ok || slices.ContainsFunc(n.Parts, isLiteral)
		case *syntax.DblQuoted:
			if slices.ContainsFunc(n.Parts, isLiteral) {
				open, ok = `"`, true
			}
		case *syntax.SglQuoted:
			if holds(n) && !n.Dollar {
				open, ok = "'", true
			}
		}
		return !evaluatesText(node)
	})
	return open, ok
}

// evaluatesText reports whether quotes within a node fail to keep text from being run.
func evaluatesText(node syntax.Node) bool {
	switch n := node.(type) {
	case *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.CStyleLoop, *syntax.ParamExp:
		return true
	case *syntax.CmdSubst:
		return n.Backquotes
	case *syntax.Redirect:
		return n.Op == syntax.Hdoc || n.Op == syntax.DashHdoc
	case *syntax.Assign:
		return n.Index != nil
	case *syntax.ArrayElem:
		return n.Index != nil
	case *syntax.UnaryTest:
		return n.Op == syntax.TsVarSet
	case *syntax.BinaryTest:
		return slices.Contains([]syntax.BinTestOperator{syntax.TsEql, syntax.TsNeq, syntax.TsLeq, syntax.TsGeq, syntax.TsLss, syntax.TsGtr}, n.Op)
	}
	return false
}

func patternLanguage(source string) func(int) (quoter, error) {
	special := regexp.MustCompile(`(?s)\\Q.*?(\\E|$)|\\.|\[\^?\]?(\[:\w+:\]|\\.|[^\]])*\]`)
	return func(at int) (quoter, error) {
		if tokenAt(special, source, at) != "" {
			return nil, errors.New(`cannot be quoted inside [...] or \Q...\E, or after \; move it out`)
		}
		return func(cell string) string { return "(?:" + regexp.QuoteMeta(cell) + ")" }, nil
	}
}

func celLanguage(source string) func(int) (quoter, error) {
	return func(at int) (quoter, error) {
		switch token := tokenAt(celToken, source, at); {
		case token == "":
			return func(cell string) string { return "(" + strconv.Quote(cell) + ")" }, nil
		case strings.IndexAny(token, `"'`) == 0 && !strings.HasSuffix(source[:at], `\`):
			return func(cell string) string {
				quoted := strconv.Quote(cell)
				return strings.ReplaceAll(quoted[1:len(quoted)-1], "'", `\'`)
			}, nil
		}
		return nil, errors.New(`cannot be quoted in a raw string or a comment, or after \; write it outside, where it is a string of its own`)
	}
}

// tokenAt returns the match that covers an offset, or nothing.
func tokenAt(tokens *regexp.Regexp, source string, at int) string {
	for _, span := range tokens.FindAllStringIndex(source, -1) {
		if span[0] <= at && at < span[1] {
			return source[span[0]:span[1]]
		}
	}
	return ""
}
