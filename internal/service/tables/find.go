package tables

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

const (
	pageSize = 20
	maxWords = 20
)

type findArguments struct {
	tableArgument
	Where cells  `json:"where,omitempty" jsonschema:"Whole values that a row must have, as {column: value}, in any letter case."`
	Words string `json:"words,omitempty" jsonschema:"Words, or parts of words, that must all be somewhere in the row."`
	Page  int    `json:"page,omitempty" jsonschema:"Which page of 20 rows, from 1."`
}

type page struct {
	Total    int                 `json:"total"`
	Rows     []map[string]string `json:"rows"`
	NextPage int                 `json:"next_page,omitempty"`
}

func find(t *Table, a findArguments) (any, error) {
	where, err := t.resolve(a.Where)
	if err != nil {
		return nil, err
	}
	for column, text := range where {
		where[column] = canonical(text)
	}
	words := strings.Fields(fold(a.Words))
	if len(words) > maxWords {
		return nil, fmt.Errorf("give at most %d words", maxWords)
	}
	number, found := max(a.Page, 1), page{Rows: []map[string]string{}}
	for _, row := range t.Rows {
		if !hasValues(row, where) || !hasWords(row, words) {
			continue
		}
		if on := 1 + found.Total/pageSize; on == number {
			found.Rows = append(found.Rows, t.record(row))
		} else if on > number {
			found.NextPage = number + 1
		}
		found.Total++
	}
	return found, nil
}

func hasValues(row []string, where map[int]string) bool {
	for column, want := range where {
		if canonical(row[column]) != want {
			return false
		}
	}
	return true
}

func hasWords(row, words []string) bool {
	if len(words) == 0 {
		return true
	}
	text := fold(strings.Join(row, "\n"))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

func fold(text string) string { return strings.ToLower(norm.NFKC.String(text)) }

var decimal = regexp.MustCompile(`^-?\d+\.\d*0$`)

// canonical is the form in which values are compared, so that 30.00 is 30. Zeros in front count, as in 007.
func canonical(text string) string {
	if decimal.MatchString(text) {
		return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return fold(text)
}
