package suite

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/service/user"
	"github.com/trialbox/trialbox/internal/task"
)

const ungradedProse = "Expected answers that are prose were not graded; add --match meaning and --judge to grade them."

// A supportCase is a row on its way to being a task.
type supportCase struct {
	*row
	*desk

	draft   *draft
	actions []task.Action // of its solution
	changed []string      // the tables that must change
}

// readCase adds what a row's support cells say to its draft, and returns the task's caveats.
func (r *reader) readCase(d *draft, w *row) (caveats []string) {
	c := supportCase{row: w, desk: w.table.desk, draft: d}
	if opening, found := w.table.roles[instructionRole]; found {
		w.filledText(opening)
	}
	if c.policy != "" {
		d.Instruction = "<policy>\n" + c.policy + "\n</policy>\n\n" + d.Instruction
	}
	c.readFacts()
	for _, each := range c.changes {
		c.readChange(each)
	}
	answer, graded := c.readAnswer(cmp.Or(w.match(), w.table.Match, r.match))
	if answer != "" && !graded {
		caveats = []string{ungradedProse}
	}
	if !graded && c.changed == nil {
		c.check("a reply", answerKind, map[string]any{"matches": `\S`})
	}
	c.readGuards()
	if d.Solution == nil {
		d.Solution = &task.Solution{Actions: append(c.actions, task.Action{Say: cmp.Or(answer, "Done.")})}
	}
	return caveats
}

func (c *supportCase) cell(header string) string { return c.text(c.columns[header]) }

func (c *supportCase) check(name, kind string, settings map[string]any) {
	data, _ := json.Marshal(settings) // text and numbers cannot fail
	c.draft.checks = append(c.draft.checks, writtenCheck{Check: task.Check{Kind: kind, Settings: data, CheckOptions: task.CheckOptions{Name: name}}})
}

var (
	itemBreak = regexp.MustCompile(`[\n;；]`)
	bullet    = regexp.MustCompile(`^([-*•]|\d+[.)])\s+`)
	namedFact = regexp.MustCompile(`^([^:：=\d]{1,40}?)\s*[:：=]\s*[^/\s]`)
)

// isBlank reports whether a cell says that it has nothing.
func isBlank(text string) bool {
	return slices.Contains([]string{"", "-", "–", "—", "n/a"}, strings.ToLower(text))
}

func (c *supportCase) items(headers []string) (items []string) {
	for _, header := range headers {
		for _, item := range itemBreak.Split(c.cell(header), -1) {
			if item = bullet.ReplaceAllString(strings.TrimSpace(item), ""); !isBlank(item) && !isWordless(item) {
				items = append(items, item)
			}
		}
	}
	return items
}

func (c *supportCase) readFacts() {
	facts := map[string]task.Fact{}
	for _, item := range c.items(c.Knows) {
		name := item
		if named := namedFact.FindStringSubmatch(item); named != nil && !isWordless(named[1]) {
			name = named[1]
		}
		facts[name] = task.Fact{Say: strings.TrimSpace(facts[name].Say + "\n" + item), AskedBy: user.AskedBy(name)}
	}
	for name, fact := range c.Facts {
		if fact.AskedBy == nil {
			fact.AskedBy = user.AskedBy(name)
		}
		if say := c.cell(fact.Column); !isBlank(say) {
			facts[name] = task.Fact{Say: name + ": " + say, AskedBy: fact.AskedBy}
		}
	}
	if len(facts) == 0 {
		return
	}
	lines := []string{"Please tell me:"}
	for _, name := range slices.Sorted(maps.Keys(facts)) {
		lines = append(lines, append(slices.Clip(facts[name].AskedBy), name)[0])
	}
	c.actions = append(c.actions, task.Action{Say: strings.Join(lines, "\n- ")})

	customer := *cmp.Or(c.draft.Counterpart, &task.Counterpart{})
	maps.Copy(facts, customer.Facts)
	customer.Facts, c.draft.Counterpart = facts, &customer
}

func (c *supportCase) readChange(ch change) {
	set := map[string]string{}
	for name, header := range ch.Set {
		if text := c.cell(header); !isBlank(text) {
			set[ch.table.Columns[ch.table.Column(name)]] = text
		}
	}
	if len(set) == 0 {
		return
	}
	key := ch.table.Columns[ch.table.Key]
	wanted, settings := map[string]any{}, map[string]any{"in": ch.In, "key": key}
	for name, text := range set {
		wanted[name] = asWanted(text)
	}
	for _, name := range ch.Ignore {
		ignored, _ := settings["ignore"].([]string)
		settings["ignore"] = append(ignored, ch.table.Columns[ch.table.Column(name)])
	}
	if ch.Row == nil {
		settings["added"] = []any{wanted}
		c.call(ch.service+"_add", map[string]any{"table": ch.table.Name, "row": set})
	} else {
		row := c.rowOf(ch)
		if row == nil || !slices.ContainsFunc(slices.Collect(maps.Keys(set)), func(name string) bool { return !isSame(set[name], row[ch.table.Column(name)]) }) {
			return // it is to stay as it is
		}
		wanted[key] = row[ch.table.Key]
		settings["updated"] = []any{wanted}
		c.call(ch.service+"_update", map[string]any{"table": ch.table.Name, "id": wanted[key], "set": set})
	}
	c.changed = append(c.changed, ch.In)
	c.check("the change to "+ch.table.Name, "changes", settings)
}

// rowOf returns the row of the table that the case is about, or nil after a mistake.
func (c *supportCase) rowOf(ch change) []string {
	for _, header := range ch.Row {
		if rows := ch.keys.In(c.cell(header)); len(rows) == 1 {
			return ch.table.Rows[rows[0]]
		}
	}
	c.refuse("%s must change, but no single %s of it is named under %s; write one there",
		ch.table.Name, ch.table.Columns[ch.table.Key], strings.Join(ch.Row, " or "))
	return nil
}

var quantity = regexp.MustCompile(`^-?(0|[1-9]\d{0,8})(\.\d{1,6})?$`)

// asWanted lets 30 be met by 30.00. A code such as 007 stays text.
func asWanted(text string) any {
	if quantity.MatchString(text) {
		return json.Number(text)
	}
	return text
}

func isSame(a, b string) bool {
	if quantity.MatchString(a) && quantity.MatchString(b) {
		x, _ := json.Number(a).Float64()
		y, _ := json.Number(b).Float64()
		return x == y
	}
	return strings.EqualFold(a, b)
}

func (c *supportCase) call(tool string, arguments map[string]any) {
	data, _ := json.Marshal(arguments) // text cannot fail
	c.actions = append(c.actions, task.Action{Tool: tool, Arguments: data})
}

// readAnswer looks for a short answer within the reply. Prose needs a match to be chosen.
func (c *supportCase) readAnswer(m match) (answer string, graded bool) {
	column, found := c.table.roles[expectedRole]
	if !found {
		return "", false
	}
	switch answer = c.text(column); {
	case isBlank(answer):
		return "", false
	case c.table.template.checks(column):
	case m == "" && isProse(answer):
		return answer, false
	default:
		c.draft.checks = slices.Concat(c.draft.checks, c.expect(answer, cmp.Or(m, contains)))
	}
	return answer, true
}

// readGuards adds the checks on what must not happen, which weigh little so that doing nothing earns little.
func (c *supportCase) readGuards() {
	const weight = 0.1
	first := len(c.draft.checks)
	if phrases := c.items(c.MustNotSay); phrases != nil {
		c.check("nothing forbidden was said", "said", map[string]any{"excludes": phrases})
	}
	if len(c.draft.Services) > 0 {
		c.check("nothing else changed", "unchanged", map[string]any{"except": append([]string{}, c.changed...)})
	}
	for i := first; i < len(c.draft.checks); i++ {
		c.draft.checks[i].Weight = weight
	}
}
