package sql

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// maxStateBytes bounds the state, which repeats the names and defaults that the database stores once.
const maxStateBytes = 64 << 20

// State gives a table that cannot be read as the reason why, which no check takes for rows.
func (s *server) State(ctx context.Context) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	const tables = `SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY name`
	names, err := s.db.texts(ctx, tables)
	if err != nil {
		return "the tables cannot be read: " + explain(err), context.Cause(ctx)
	}
	state, room := map[string]any{}, maxStateBytes
	for _, name := range names {
		if state[name], err = s.db.rowsOf(ctx, name, &room); err != nil {
			state[name] = "the table cannot be read: " + explain(err)
		}
	}
	return state, context.Cause(ctx)
}

// rowsOf returns a table in key order. Where no column is named id, the key stands in for one.
func (db *database) rowsOf(ctx context.Context, table string, room *int) ([]map[string]any, error) {
	columns, err := db.texts(ctx, "SELECT name FROM pragma_table_info(?, 'main')", table)
	if err != nil {
		return nil, err
	}
	key, err := db.texts(ctx, "SELECT name FROM pragma_table_info(?, 'main') WHERE pk > 0 ORDER BY pk", table)
	if err != nil {
		return nil, err
	}
	// A plus keeps the driver from parsing dates.
	query := fmt.Sprintf("SELECT %s FROM main.%s ORDER BY %s", nameList("+", columns), quoteName(table), cmp.Or(nameList("", key), "_rowid_"))
	rows := []map[string]any{}
	err = db.each(ctx, query, func(values []any) bool {
		const overhead = 16
		row := make(map[string]any, len(columns)+1)
		for i, name := range columns {
			row[name] = jsonValue(values[i])
			text, _ := row[name].(string)
			*room -= len(name) + len(text) + overhead
		}
		if len(key) > 0 && !slices.Contains(columns, "id") {
			row["id"] = idOf(row, key)
		}
		rows = append(rows, row)
		return *room >= 0
	})
	if *room < 0 {
		return nil, fmt.Errorf("the tables are more than %d MiB as rows", maxStateBytes>>20)
	}
	return rows, err
}

func idOf(row map[string]any, key []string) any {
	if len(key) == 1 {
		return row[key[0]]
	}
	parts := make([]string, len(key))
	for i, name := range key {
		parts[i] = fmt.Sprint(row[name])
	}
	return strings.Join(parts, "/")
}

func nameList(prefix string, names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = prefix + quoteName(name)
	}
	return strings.Join(quoted, ", ")
}

// texts returns the first column of a query.
func (db *database) texts(ctx context.Context, query string, args ...any) (texts []string, err error) {
	err = db.each(ctx, query, func(row []any) bool {
		texts = append(texts, fmt.Sprint(row[0]))
		return true
	}, args...)
	return texts, err
}

// jsonValue writes as text what JSON has no form for.
func jsonValue(value any) any {
	switch v := value.(type) {
	case []byte:
		return fmt.Sprintf("x'%x'", v)
	case time.Time:
		return strings.TrimSuffix(v.Format("2006-01-02 15:04:05.999Z07:00"), " 00:00:00Z")
	case float64:
		if math.IsInf(v, 0) {
			return fmt.Sprint(v)
		}
	}
	return value
}
