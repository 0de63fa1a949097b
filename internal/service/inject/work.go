package inject

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/trialbox/trialbox/internal/trajectory"
)

// A work is what a call was for, as far as can be told: its name, and the ids that it was given.
type work struct {
	call string
	ids  map[string]string // by argument
}

var (
	idName    = regexp.MustCompile(`(^|[_-])(?i:ids?|sku|number|no|ref|reference)$|[a-z](Ids?|IDs?|Number)$|号$`)
	idValue   = regexp.MustCompile(`^[A-Za-z]+[-_]?\d+$`)
	ofOneCall = regexp.MustCompile(`(?i)idempoten|^(request|trace).?id$`) // these may be new in each attempt
)

// workOf gives a paged call no ids, as turning any page shows that the agent can.
func (f *fault) workOf(c call) work {
	w := work{c.name(), map[string]string{}}
	if f.Kind == trajectory.Paged {
		return w
	}
	if c.path != "" {
		w.ids["/"] = c.path
	}
	for _, form := range []string{c.query, c.arguments} {
		if fields := gjson.Parse(form); fields.IsObject() {
			w.noteFields(fields)
			w.noteFields(fields.Get("body"))
			continue
		}
		values, _ := url.ParseQuery(form) // it gives what it can read
		for name := range values {
			w.note(name, values.Get(name))
		}
	}
	return w
}

func (w work) noteFields(object gjson.Result) {
	for name, value := range object.Map() {
		if value.IsArray() {
			var items []string
			for _, item := range value.Array() {
				items = append(items, item.String())
			}
			slices.Sort(items)
			w.note(name, strings.Join(items, ","))
		} else {
			w.note(name, value.String())
		}
	}
}

func (w work) note(name, value string) {
	if value != "" && (idName.MatchString(name) || idValue.MatchString(value)) && !ofOneCall.MatchString(name) {
		w.ids[name] = bounded(value)
	}
}

// same is true of one call's works unless an id that both have differs.
func (w work) same(other work) bool {
	for name, id := range w.ids {
		if theirs, ok := other.ids[name]; ok && !strings.EqualFold(id, theirs) {
			return false
		}
	}
	return w.call == other.call
}

// settle notes a call that succeeded. It reports whether that was the last work which the fault had denied to a call of its name.
func (f *fault) settle(c call) bool {
	sameCall := func(w work) bool { return w.call == c.name() }
	if !slices.ContainsFunc(f.owed, sameCall) {
		return false
	}
	if f.owed = slices.DeleteFunc(f.owed, f.workOf(c).same); slices.ContainsFunc(f.owed, sameCall) {
		return false
	}
	f.owed = nil
	return true
}
