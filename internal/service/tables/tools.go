package tables

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/sheet"
	"github.com/trialbox/trialbox/internal/tool"
)

// Bounds on what an agent writes.
const (
	maxCell    = 16 << 10
	maxWritten = 4 << 20 // in one trial
	cellCost   = 16      // counted for each cell of a row, however short
)

// cells are values by column, with numbers as they were written.
type cells map[string]any

func (c *cells) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode((*map[string]any)(c))
}

type tableArgument struct {
	Table string `json:"table" jsonschema:"The table's name."`
}

func (a tableArgument) table() string { return a.Table }

type addArguments struct {
	tableArgument
	Row cells `json:"row" jsonschema:"The new row, as {column: value}. Leave the key out to have the next one given."`
}

type rowArguments struct {
	tableArgument
	ID string `json:"id" jsonschema:"The value in the row's key column."`
}

type updateArguments struct {
	rowArguments
	Set cells `json:"set" jsonschema:"The cells to change, as {column: value}. The others stay as they are."`
}

func (b *book) Tools() []tool.Tool {
	tools := []tool.Tool{newTool(b, "find", "Find rows, or list a table. The tables and their columns:"+b.describe(), find)}
	if !slices.ContainsFunc(b.seed.Tables, func(t Table) bool { return !t.ReadOnly }) {
		return tools
	}
	see := " " + b.place.Tool("find") + " describes the tables."
	return append(tools,
		newTool(b, "add", "Add a row to a table, and get it back."+see, writing(b.add)),
		newTool(b, "update", "Change cells of one row, and get it back."+see, writing(b.update)),
		newTool(b, "delete", "Delete one row for good."+see, writing(remove)),
	)
}

func (b *book) describe() string {
	var out strings.Builder
	for _, t := range b.seed.Tables {
		columns := slices.Clone(t.Columns)
		columns[t.Key] += " (key)"
		fmt.Fprintf(&out, "\n- %s: %s", t.Name, strings.Join(columns, ", "))
		if t.ReadOnly {
			out.WriteString("; read-only")
		}
	}
	return out.String()
}

// newTool makes a tool that works on one table. An error from do is the agent's mistake.
func newTool[A interface{ table() string }](b *book, verb, description string, do func(*Table, A) (any, error)) tool.Tool {
	return tool.New(b.place.Tool(verb), description, func(_ context.Context, arguments A) (tool.Result, error) {
		b.mu.Lock()
		defer b.mu.Unlock()
		i := slices.IndexFunc(b.tables, func(t Table) bool { return t.Name == arguments.table() })
		if i < 0 {
			i = slices.IndexFunc(b.tables, func(t Table) bool { return sheet.Fold(t.Name) == sheet.Fold(arguments.table()) })
		}
		if i < 0 {
			return tool.Failure("there is no table %.60q; use one of %s", arguments.table(), namesOf(b.tables)), nil
		}
		result, err := do(&b.tables[i], arguments)
		if err != nil {
			return tool.Failure("%v", err), nil
		}
		return tool.JSON(result), nil
	})
}

func writing[A any](do func(*Table, A) (any, error)) func(*Table, A) (any, error) {
	return func(t *Table, arguments A) (any, error) {
		if t.ReadOnly {
			return nil, fmt.Errorf("%s is read-only", t.Name)
		}
		return do(t, arguments)
	}
}

func (b *book) add(t *Table, a addArguments) (any, error) {
	row, err := b.admit(t, a.Row)
	switch {
	case err != nil:
		return nil, err
	case row[t.Key] == "":
		row[t.Key] = b.newKey(t)
	case t.Row(row[t.Key]) >= 0:
		return nil, fmt.Errorf("a row has the %s %q already; update it, or leave the key out", t.Columns[t.Key], row[t.Key])
	}
	return t.record(t.put(-1, row)), nil
}

func (b *book) update(t *Table, a updateArguments) (any, error) {
	at, err := t.existing(a.ID)
	if err != nil {
		return nil, err
	}
	set, err := b.admit(t, a.Set)
	if err != nil {
		return nil, err
	}
	if key, given := set[t.Key]; given && !strings.EqualFold(key, t.Rows[at][t.Key]) {
		return nil, fmt.Errorf("%s is the key, and cannot be changed", t.Columns[t.Key])
	}
	delete(set, t.Key)
	return t.record(t.put(at, set)), nil
}

func remove(t *Table, a rowArguments) (any, error) {
	at, err := t.existing(a.ID)
	if err != nil {
		return nil, err
	}
	deleted := t.record(t.Rows[at])
	t.Rows = slices.Delete(t.Rows, at, at+1)
	return map[string]any{"deleted": deleted}, nil
}

func (t *Table) existing(key string) (int, error) {
	if at := t.Row(key); at >= 0 {
		return at, nil
	}
	return 0, fmt.Errorf("%s has no row whose %s is %.60q; find it first", t.Name, t.Columns[t.Key], key)
}

// admit counts cells toward what one trial may write.
func (b *book) admit(t *Table, given cells) (map[int]string, error) {
	texts, err := t.resolve(given)
	if err != nil {
		return nil, err
	}
	if len(texts) == 0 {
		return nil, fmt.Errorf("no cell is given; name some of %s", strings.Join(t.Columns, ", "))
	}
	size := cellCost * len(t.Columns)
	for _, text := range texts {
		size += len(text)
	}
	if b.written+size > maxWritten {
		return nil, fmt.Errorf("no more than %d MiB can be written in all", maxWritten>>20)
	}
	b.written += size
	return texts, nil
}

// resolve returns cells as text, by the place of their column.
func (t *Table) resolve(given cells) (map[int]string, error) {
	texts := map[int]string{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		column := t.Column(name)
		if column < 0 {
			return nil, fmt.Errorf("%s has no column %.60q; use one of %s", t.Name, name, strings.Join(t.Columns, ", "))
		}
		switch value := given[name].(type) {
		case nil:
			texts[column] = ""
		case string, json.Number, bool:
			texts[column] = strings.TrimSpace(fmt.Sprint(value))
		default:
			return nil, fmt.Errorf("%s takes text or a number, not a list or an object", t.Columns[column])
		}
		if len(texts[column]) > maxCell {
			return nil, fmt.Errorf("a cell holds at most %d KiB; shorten %s", maxCell>>10, t.Columns[column])
		}
	}
	return texts, nil
}
