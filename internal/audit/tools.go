package audit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/trialbox/trialbox/internal/trajectory"
)

const (
	fewestWords = 3
	nearlySame  = 0.8 // the share of two descriptions' words that both have
)

var (
	word   = regexp.MustCompile(`\p{Han}|[^\p{Han}\s\pP]+`)
	filler = regexp.MustCompile(`^(?:a|an|the|this|that|it|is|to|for|of|and|or|with|you|can|as|when|some|any|all|various|general|generic|misc|etc|` +
		`needed|useful|use[ds]?|do(?:es)?|help(?:s|er)?|handles?|process(?:es)?|performs?|manages?|works?|runs?|tools?|functions?|utility|` +
		`stuff|(?:some|any)?things?|data|tasks?|actions?|operations?|purpose|todo|tbd|description)$`)
	parameterName = regexp.MustCompile("(?i)[`\"'](\\w+)[`\"'] (?:parameter|argument)|(?:parameter|argument) [`\"'](\\w+)[`\"']|\\bthe (\\w+) (?:parameter|argument)\\b")
	notAName      = regexp.MustCompile(`(?i)^(?:first|second|third|last|only|same|other|required|optional|given)$`)
)

// lintTools looks at the descriptions as a model would be given them. Its findings are notes: a poor description makes a task harder, not its grade wrong.
func (e *exam) lintTools(tools []trajectory.Tool) {
	for i, t := range tools {
		if description, ok := e.auditor.Descriptions[t.Name]; ok {
			tools[i].Description = description
		}
		e.lintDescription(tools[i], tools[:i])
		e.lintParameters(tools[i])
	}
}

func (e *exam) lintDescription(t trajectory.Tool, earlier []trajectory.Tool) {
	const remedy = "Say what the tool does, what it gives back, and when to choose it over the others."
	said := words(t.Description)
	twin := slices.IndexFunc(earlier, func(other trajectory.Tool) bool {
		return overlap(said, words(other.Description)) >= nearlySame && !e.sameToolOfTwoServices(t.Name, other.Name)
	})
	switch {
	case len(said) == 0:
		e.report(Tools, Note, remedy, "the tool %s has no description", t.Name)
	case len(said) < fewestWords:
		e.report(Tools, Note, remedy, "the description of %s is very short: %q", t.Name, t.Description)
	case !slices.ContainsFunc(said, func(w string) bool { return !filler.MatchString(w) }):
		e.report(Tools, Note, remedy, "the description of %s is vague: %q", t.Name, t.Description)
	case twin >= 0:
		e.report(Tools, Note, remedy, "the descriptions of %s and %s are nearly the same", earlier[twin].Name, t.Name)
	}
}

// sameToolOfTwoServices reports whether only the services' names tell two tools apart, as they are meant to.
func (e *exam) sameToolOfTwoServices(a, b string) bool {
	verb := func(name string) string {
		for _, s := range e.spec.Services {
			if rest, ok := strings.CutPrefix(name, s.Name+"_"); ok {
				return s.Kind + " " + rest
			}
		}
		return name
	}
	return verb(a) == verb(b)
}

func (e *exam) lintParameters(t trajectory.Tool) {
	var names []string
	for name, parameter := range gjson.GetBytes(t.Parameters, "properties").ForEach {
		names = append(names, strings.ToLower(name.Str))
		if strings.TrimSpace(parameter.Get("description").Str) == "" && !mentions(t.Description, name.Str) {
			e.report(Tools, Note, "Say what it means, with its form or an example.", "the parameter %s of %s is not described", name.Str, t.Name)
		}
	}
	for _, match := range parameterName.FindAllStringSubmatch(t.Description, -1) {
		if name := strings.Join(match[1:], ""); !slices.Contains(names, strings.ToLower(name)) && !notAName.MatchString(name) {
			e.report(Tools, Note, "Name only the parameters that it has: "+strings.Join(names, ", ")+".",
				"the description of %s mentions a parameter %s, which it does not have", t.Name, name)
		}
	}
}

// words returns the different words of a text, in lower case. A Chinese character counts as one.
func words(text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(word.FindAllString(strings.ToLower(text), -1))))
}

func overlap(a, b []string) float64 {
	shared, _ := partition(a, func(w string) bool { return slices.Contains(b, w) })
	return float64(len(shared)) / float64(max(len(a)+len(b)-len(shared), 1))
}
