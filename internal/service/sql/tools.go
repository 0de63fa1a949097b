package sql

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"modernc.org/sqlite"

	"github.com/trialbox/trialbox/internal/tool"
)

// Bounds on one call.
const (
	maxScriptBytes = 64 << 10
	maxRows        = 200
	maxReplyBytes  = 24 << 10
)

type scriptArguments struct {
	SQL string `json:"sql" jsonschema:"SQL in SQLite's dialect. Separate statements with semicolons."`
}

func (s *server) Tools() []tool.Tool {
	tools := []tool.Tool{
		tool.New(s.at.Tool("schema"), "Show how the database's tables, views, indexes and triggers are defined.", s.schema),
		tool.New(s.at.Tool("query"), fmt.Sprintf("Read from the SQLite database. It returns at most %d rows; page with LIMIT and OFFSET.", maxRows),
			func(ctx context.Context, a scriptArguments) (tool.Result, error) { return s.run(ctx, a.SQL, "ON") }),
	}
	if s.ReadOnly {
		return tools
	}
	return append(tools, tool.New(s.at.Tool("execute"),
		"Change the SQLite database. Each statement takes effect at once, unless it is between BEGIN and COMMIT, which must be in the same call.",
		func(ctx context.Context, a scriptArguments) (tool.Result, error) { return s.run(ctx, a.SQL, "OFF") }))
}

type schemaArguments struct {
	Table string `json:"table,omitempty" jsonschema:"One table or view. The default is all."`
}

func (s *server) schema(ctx context.Context, a schemaArguments) (tool.Result, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	const query = `SELECT sql FROM main.sqlite_schema WHERE sql NOT NULL AND name NOT GLOB 'sqlite_*' AND (?1 = '' OR tbl_name = ?1 COLLATE NOCASE)`
	var out strings.Builder
	err := s.db.each(ctx, query, func(row []any) bool {
		fmt.Fprintf(&out, "%s;\n", row[0])
		return out.Len() <= maxReplyBytes
	}, a.Table)
	switch {
	case err != nil:
		return tool.Failure("%s", explain(err)), context.Cause(ctx)
	case out.Len() == 0 && a.Table != "":
		return tool.Failure("there is no table %q; leave out table to see them all", a.Table), nil
	case out.Len() == 0:
		out.WriteString("-- The database is empty.\n")
	case out.Len() > maxReplyBytes:
		out.WriteString("-- There may be more. Query sqlite_schema for the names, and ask for one table.\n")
	}
	return tool.Text(out.String()), nil
}

// run executes a script with SQLite's query_only ON or OFF, and returns a line of JSON for each statement.
func (s *server) run(ctx context.Context, script, queryOnly string) (tool.Result, error) {
	if len(script) > maxScriptBytes || strings.ContainsRune(script, 0) {
		return tool.Failure("the SQL must be at most %d KiB, with no NUL character; send it in parts", maxScriptBytes>>10), nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.db.set(ctx, "query_only = "+queryOnly); err != nil {
		return tool.Result{}, err
	}
	bounded, cancel := context.WithTimeout(ctx, min(maxTime, time.Duration(s.at.Limits().CommandTime)))
	defer cancel()
	result := s.db.runAll(bounded, split(script))
	return result, errors.Join(s.db.set(ctx, "query_only = OFF"), context.Cause(ctx))
}

func (db *database) runAll(ctx context.Context, statements []statement) tool.Result {
	if statements == nil {
		return tool.Failure("there is no statement; give one, like SELECT * FROM orders LIMIT 5")
	}
	var lines []string
	room := maxReplyBytes
	for i, s := range statements {
		r, err := db.runOne(ctx, s.text, room)
		if err != nil {
			return failure(explain(err), i, len(statements), db.rollBack(ctx))
		}
		lines = append(lines, tool.JSON(r).Output)
		room -= len(lines[i])
	}
	if db.rollBack(ctx) {
		return tool.Failure("the transaction was left open, and has been rolled back; send BEGIN, its statements and COMMIT in one call")
	}
	return tool.Text(strings.Join(lines, "\n"))
}

func failure(problem string, index, count int, rolledBack bool) tool.Result {
	switch {
	case rolledBack:
		return tool.Failure("statement %d: %s. Its transaction was rolled back", index+1, problem)
	case count > 1:
		return tool.Failure("statement %d: %s. Those before it have run, and those after it have not", index+1, problem)
	}
	return tool.Failure("%s", problem)
}

// A reply is what one statement gave.
type reply struct {
	Columns []string `json:"columns,omitempty"`
	Rows    [][]any  `json:"rows,omitzero"`
	More    string   `json:"more,omitempty"`
	Changed *int64   `json:"rows_changed,omitempty"` // by triggers and cascades too
}

// runOne returns as many rows as fit in room, in bytes.
func (db *database) runOne(ctx context.Context, text string, room int) (r reply, err error) {
	columns, err := db.columns(text)
	if err != nil {
		return r, err
	}
	if len(columns) == 0 {
		return db.change(ctx, text)
	}
	for _, c := range columns {
		r.Columns = append(r.Columns, c.Name)
	}
	r.Rows = [][]any{}
	err = db.each(ctx, db.withDatesAsStored(text, columns), func(row []any) bool {
		for i := range row {
			row[i] = jsonValue(row[i])
		}
		if room -= len(tool.JSON(row).Output) + 1; room < 0 || len(r.Rows) == maxRows {
			r.More = "there are more rows than fit; use LIMIT and OFFSET, fewer columns, or substr for long values"
			return false
		}
		r.Rows = append(r.Rows, row)
		return true
	})
	return r, err
}

func (db *database) change(ctx context.Context, text string) (reply, error) {
	var before, changed int64
	unbounded := context.WithoutCancel(ctx)
	if err := db.conn.QueryRowContext(unbounded, "SELECT total_changes()").Scan(&before); err != nil {
		return reply{}, err
	}
	if _, err := db.conn.ExecContext(ctx, text); err != nil {
		return reply{}, err
	}
	err := db.conn.QueryRowContext(unbounded, "SELECT total_changes() - ?", before).Scan(&changed)
	return reply{Changed: &changed}, err
}

// columns compiles a statement, without running it.
func (db *database) columns(text string) (columns []sqlite.ColumnInfo, err error) {
	err = db.raw(func(c rawConn) (err error) {
		columns, err = c.ColumnInfo(text)
		return err
	})
	return columns, err
}

// withDatesAsStored hides a query's column types from the driver, which would parse text in a date column, and lose its spelling.
func (db *database) withDatesAsStored(text string, columns []sqlite.ColumnInfo) string {
	if !slices.ContainsFunc(columns, func(c sqlite.ColumnInfo) bool {
		return slices.Contains([]string{"DATE", "DATETIME", "TIMESTAMP"}, strings.ToUpper(c.DeclType))
	}) {
		return text
	}
	names := make([]string, len(columns))
	for i := range names {
		names[i] = fmt.Sprintf("c%d", i)
	}
	wrapped := fmt.Sprintf("WITH as_stored(%s) AS (%s) SELECT +%s FROM as_stored", strings.Join(names, ", "), text, strings.Join(names, ", +"))
	if _, err := db.columns(wrapped); err != nil { // as with RETURNING
		return text
	}
	return wrapped
}
