package check

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/task"
)

// Activity is the key under which a service's state records what was only looked at.
const Activity = "activity"

// Schema is the key under which a database's state has each table's and view's definition. No table can have this name.
const Schema = "sqlite_schema"

// A statePath leads into the state by names with dots between them, such as shop.orders.
type statePath string

func (p statePath) names() []string {
	return strings.Split(strings.TrimPrefix(string(p), "state."), ".")
}

// in returns the value at the path.
func (p statePath) in(value any) (_ any, ok bool) {
	for _, name := range p.names() {
		object, _ := value.(map[string]any)
		if value, ok = object[name]; !ok {
			return nil, false
		}
	}
	return value, true
}

// fit refuses a path that starts with no service of the task.
func (p statePath) fit(spec *task.Task) error {
	if spec.Host != nil && spec.Host.State != "" {
		return nil // which may print anything
	}
	var names []string
	for _, s := range spec.Services {
		names = append(names, s.Name)
	}
	switch {
	case names == nil:
		return errors.New("the task has no state; add services, or a host.state command")
	case p != "" && !slices.Contains(names, p.names()[0]):
		return fmt.Errorf("%s starts with no service of the task; they are %s", p, strings.Join(names, ", "))
	}
	return nil
}

// unknown is the verdict on a path that leads nowhere, which is the author's slip.
func (p statePath) unknown(state any) Verdict {
	names := p.names()
	for len(names) > 1 {
		names = names[:len(names)-1]
		if parent, ok := statePath(strings.Join(names, ".")).in(state); ok {
			state = parent
			break
		}
	}
	object, _ := state.(map[string]any)
	return flagf("the state has no %s; in its place are %s", p, strings.Join(slices.Sorted(maps.Keys(object)), ", "))
}

// decode returns the state before and after. A verdict that is not empty says why it cannot.
func (s States) decode() (before, after any, failure Verdict) {
	parse := func(encoded json.RawMessage) any {
		value, err := parseJSON(string(encoded))
		if err != nil {
			failure = Failf("the state could not be read")
		}
		return value
	}
	before, after = parse(s.Initial), parse(s.Final)
	return before, after, failure
}

// A rowChange is a row as it was and as it is.
type rowChange struct{ before, after any }

// fields lists those that differ.
func (c rowChange) fields() []string {
	before, _ := c.before.(map[string]any)
	after, _ := c.after.(map[string]any)
	both := slices.Concat(keysInOrder(before), keysInOrder(after))
	slices.Sort(both)
	return slices.DeleteFunc(slices.Compact(both), func(name string) bool { return jsonDifference("", before[name], after[name]) == "" })
}

// rowChanges are how one list differs from another, whatever their order.
type rowChanges struct {
	added, removed []any
	updated        []rowChange
}

// diffRows pairs equal rows, and then those that have the same key.
func diffRows(before, after []any, key string) (d rowChanges) {
	same := func(row any) string {
		encoded, _ := json.Marshal(row) // it came from JSON
		return string(encoded)
	}
	_, removed, added := pairRows(before, after, same)
	d.updated, d.removed, d.added = pairRows(removed, added, func(row any) string {
		if fields, _ := row.(map[string]any); fields[key] != nil {
			return same(fields[key])
		}
		return ""
	})
	return d
}

// pairRows joins the rows that have one identity, if it is not empty.
func pairRows(before, after []any, identity func(any) string) (pairs []rowChange, onlyBefore, onlyAfter []any) {
	waiting := map[string][]int{}
	for i, row := range before {
		if id := identity(row); id != "" {
			waiting[id] = append(waiting[id], i)
		}
	}
	paired := make([]bool, len(before))
	for _, row := range after {
		id := identity(row)
		if len(waiting[id]) == 0 {
			onlyAfter = append(onlyAfter, row)
			continue
		}
		i := waiting[id][0]
		waiting[id], paired[i], pairs = waiting[id][1:], true, append(pairs, rowChange{before[i], row})
	}
	for i, row := range before {
		if !paired[i] {
			onlyBefore = append(onlyBefore, row)
		}
	}
	return pairs, onlyBefore, onlyAfter
}

// describe says how the first of some fields changed.
func (c rowChange) describe(key, field string) string {
	before, _ := c.before.(map[string]any)
	after, _ := c.after.(map[string]any)
	return fmt.Sprintf("%s of the row %s went from %s to %s", field, showJSON(after[key]), showJSON(before[field]), showJSON(after[field]))
}
