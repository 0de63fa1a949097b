package tables

import (
	"regexp"
	"slices"
	"strings"
)

// Keys finds the rows that a text is about. It maps a key in lower case to its row's place.
type Keys map[string]int

// Keys returns the table's.
func (t *Table) Keys() Keys {
	keys := make(Keys, len(t.Rows))
	for i, row := range t.Rows {
		keys[strings.ToLower(row[t.Key])] = i
	}
	return keys
}

// A key within a sentence has three characters or more, or any small number would be one.
var keyLike = regexp.MustCompile(`\w[\w@.+-]+\w`)

// In returns the row whose key is the whole text, or else those whose keys are words of it.
func (k Keys) In(text string) (rows []int) {
	text = strings.ToLower(strings.TrimSpace(text))
	if row, ok := k[text]; ok && text != "" {
		return []int{row}
	}
	for _, word := range keyLike.FindAllString(text, -1) {
		if row, ok := k[word]; ok && !slices.Contains(rows, row) {
			rows = append(rows, row)
		}
	}
	return rows
}
