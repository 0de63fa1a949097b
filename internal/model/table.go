package model

import (
	_ "embed"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// PricesDate is the day on which the built-in price table was published.
const PricesDate = "2026-10-15"

//go:embed prices/table.json
var tableJSON []byte

// A table lists each provider's models, in the order in which their names are tried. See prices/generate.mjs.
type table struct {
	Date      string
	Providers map[string][]struct {
		Match  match
		Tariff tariff
	}
}

var priceTable = sync.OnceValue(func() (t table) {
	if err := json.Unmarshal(tableJSON, &t); err != nil {
		panic("the embedded price table is damaged: " + err.Error())
	}
	return t
})

var compactDate = regexp.MustCompile(`-(20\d\d)(0[1-9]|1[0-2])([0-3]\d)(-|:|$)`)

// find follows the rules of the table's source: the first match in any letter case, then the same with dates spelled out.
func (t table) find(provider, model string) tariff {
	model = strings.TrimPrefix(strings.ToLower(model), "models/") // as Google writes a name in full
	for _, name := range []string{model, compactDate.ReplaceAllString(model, "-$1-$2-$3$4")} {
		for _, entry := range t.Providers[provider] {
			if entry.Match.matches(name) {
				return entry.Tariff
			}
		}
	}
	return nil
}

// A match is a rule for lower-case model names. Exactly one of its fields is set.
type match struct {
	Equals     string
	StartsWith string `json:"starts_with"`
	EndsWith   string `json:"ends_with"`
	Contains   string
	Regex      string
	Or, And    []match
	Not        *match
}

func (m match) matches(name string) bool {
	switch {
	case m.Or != nil:
		return slices.ContainsFunc(m.Or, func(m match) bool { return m.matches(name) })
	case m.And != nil:
		return !slices.ContainsFunc(m.And, func(m match) bool { return !m.matches(name) })
	case m.Not != nil:
		return !m.Not.matches(name)
	case m.StartsWith != "":
		return strings.HasPrefix(name, m.StartsWith)
	case m.EndsWith != "":
		return strings.HasSuffix(name, m.EndsWith)
	case m.Contains != "":
		return strings.Contains(name, m.Contains)
	case m.Regex != "":
		return regexp.MustCompile(m.Regex).MatchString(name)
	default:
		return name == m.Equals
	}
}
