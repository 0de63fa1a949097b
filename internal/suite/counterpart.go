package suite

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/trialbox/trialbox/internal/task"
)

// vetCounterpart refuses a counterpart that could not be played. In a row, an empty cell is no such fact.
func (r *reader) vetCounterpart(d *draft) {
	c := d.Counterpart
	if c == nil {
		return
	}
	if d.row != nil && d.own.Find("counterpart") != nil {
		maps.DeleteFunc(c.Facts, func(_ string, fact task.Fact) bool { return fact.Say == "" })
	}
	if len(c.Script) > 0 && c.IsUser() {
		r.refuseField(d, "a script is said whatever the agent asks, so it cannot go with persona, facts or otherwise; keep one or the other", "counterpart", "script")
	}
	for name, fact := range c.Facts {
		written := d.find("counterpart", "facts", name)
		if _, short := written.Text(); strings.TrimSpace(fact.Say) == "" && (short || written.Find("say") != nil) {
			r.refuseAt(d, written, fmt.Sprintf("the fact %s says nothing; write it in the user's words", name), "counterpart")
		}
		if written != nil && slices.ContainsFunc(fact.AskedBy, isWordless) {
			r.refuseAt(d, written, fmt.Sprintf("asked_by of %s has an entry with no word in it; remove that", name), "counterpart")
		}
	}
}

func isWordless(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}
