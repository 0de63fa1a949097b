package suite

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/service/inject"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/tool"
	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/yamlfile"
)

const maxFaults = 32

// faultFields are what a file says of one fault.
type faultFields struct {
	On string `json:"on,omitempty" jsonschema:"The calls to hit: a service, a tool, or METHOD HOST/PATH. A * stands for any text."`

	Fail        int                       `json:"fail,omitempty" jsonschema:"So many calls fail with 503."`
	RateLimit   int                       `json:"rate_limit,omitempty" jsonschema:"So many calls fail with 429."`
	Timeout     int                       `json:"timeout,omitempty" jsonschema:"So many calls fail with 504, at once."`
	ExpireLogin bool                      `json:"expire_login,omitempty" jsonschema:"Calls fail with 401 until the agent logs in again."`
	Malformed   int                       `json:"malformed,omitempty" jsonschema:"So many replies lose their second half."`
	Paged       int                       `json:"paged,omitempty" jsonschema:"Replies come in pages of so many items or lines."`
	Change      map[string]*yamlfile.Node `json:"change,omitempty" jsonschema:"More seed data for services, by name, added behind the agent's back."`

	After     int     `json:"after,omitempty" jsonschema:"How many of the calls go by first."`
	AfterStep int     `json:"after_step,omitempty" jsonschema:"For a change, in place of on: the step after which it is made."`
	Chance    float64 `json:"chance,omitempty" jsonschema:"The chance that a call which is due is hit. It is seeded by task and attempt."`
	Applied   bool    `json:"applied,omitempty" jsonschema:"For a timeout: the call takes effect all the same."`
	Until     string  `json:"until,omitempty" jsonschema:"For an expired login: the call that renews it, written like on. The default is a supplied SERVICE_login."`
	Message   string  `json:"message,omitempty" jsonschema:"What the agent is told, in place of the usual English."`
}

// A faultReader reads the faults of one task.
type faultReader struct {
	*reader

	kinds        map[string]string // of the task's services, by name
	sandboxTools []string
	changes      map[string][]*yamlfile.Node
}

// readFaults returns a task's faults, and the changes that they make to each service, by its name.
// The nodes are d.Faults; kinds has the kind of each of the task's services.
func (r *reader) readFaults(d *draft, kinds map[string]string) (faults []task.Fault, changes map[string][]*yamlfile.Node) {
	if len(d.Faults) == 0 {
		return nil, nil
	}
	if len(d.Faults) > maxFaults {
		d.Faults[maxFaults].Refuse("a task has at most %d faults; remove some", maxFaults)
		return nil, nil
	}
	fr := faultReader{reader: r, kinds: kinds, changes: map[string][]*yamlfile.Node{}}
	if d.Environment.HasSandbox() {
		for _, offered := range (tool.Machine{}).Tools() {
			fr.sandboxTools = append(fr.sandboxTools, offered.Name)
		}
	}
	for _, node := range d.Faults {
		faults = append(faults, fr.read(node))
	}
	return faults, fr.changes
}

func (r faultReader) read(node *yamlfile.Node) task.Fault {
	var f faultFields
	if !r.format.Decode(node, "a fault", &f) {
		return task.Fault{}
	}
	kind, ok := faultKind(node)
	if !ok {
		return task.Fault{}
	}
	f.vetValues(node)
	vetFaultOptions(node, kind)
	r.vetTarget(node.Find("on"), f.On)
	r.vetTarget(node.Find("until"), f.Until)
	return task.Fault{
		Kind: kind, On: strings.TrimSpace(f.On), After: f.After, AfterStep: f.AfterStep, Chance: f.Chance,
		Times: cmp.Or(f.Fail, f.RateLimit, f.Timeout, f.Malformed), Applied: f.Applied, Until: strings.TrimSpace(f.Until),
		PageSize: f.Paged, Changes: r.readChanges(f.Change), Message: f.Message,
	}
}

func faultKind(node *yamlfile.Node) (kind trajectory.InjectionKind, ok bool) {
	var names []string
	for _, each := range trajectory.InjectionKinds() {
		names = append(names, string(each))
		if written := node.Find(string(each)); written != nil && kind != "" {
			written.Refuse("a fault has one kind, and this has %s and %s; make it two faults", kind, each)
			return "", false
		} else if written != nil {
			kind = each
		}
	}
	if kind == "" {
		node.Refuse("the fault has no kind; add one of %s", strings.Join(names, ", "))
	}
	return kind, kind != ""
}

func (f faultFields) vetValues(node *yamlfile.Node) {
	want := func(field string, holds bool, format string, args ...any) {
		if written := node.Find(field); written != nil && !holds {
			written.Refuse(field+" "+format, args...)
		}
	}
	for field, times := range map[string]int{"fail": f.Fail, "rate_limit": f.RateLimit, "timeout": f.Timeout, "malformed": f.Malformed} {
		want(field, times >= 1 && times <= inject.MaxTimes, "is how many calls are hit; write a number from 1 to %d", inject.MaxTimes)
	}
	want("expire_login", f.ExpireLogin, "is false, so the fault would do nothing; write true, or remove the fault")
	want("paged", f.Paged >= 1, "is the size of a page; write 1 or more")
	want("change", len(f.Change) > 0, "names no service; write it like {mail: more-mail.yaml}")
	want("after", f.After >= 0, "is how many calls go by first; write 0 or more")
	want("after_step", f.AfterStep >= 1, "counts steps from 1; put what is there from the start in the service's seed")
	want("chance", f.Chance > 0 && f.Chance <= 1, "must be above 0 and at most 1; write 0.3 for 30%%")
}

// vetFaultOptions refuses the fields that the kind would ignore.
func vetFaultOptions(node *yamlfile.Node, kind trajectory.InjectionKind) {
	onCall, onStep := node.Find("on") != nil, node.Find("after_step") != nil
	for _, option := range []struct {
		field string
		fits  bool
		where string
	}{
		{"applied", kind == trajectory.Timeout, "timeout"},
		{"until", kind == trajectory.ExpireLogin, "expire_login"},
		{"after_step", kind == trajectory.Change && !onCall, "a change that has no on"},
		{"after", onCall || !onStep, "on"},
		{"message", kind != trajectory.Change && kind != trajectory.Malformed, "a kind that tells the agent something"},
	} {
		if written := node.Find(option.field); written != nil && !option.fits {
			written.Refuse("%s goes only with %s; remove it", option.field, option.where)
		}
	}
	if !onCall && !onStep {
		node.Refuse("the fault does not say when; add on: with a service, a tool or METHOD HOST/PATH (or, for a change, after_step)")
	}
}

// vetTarget refuses what can be known to match nothing before the services have started. The node may be nil.
func (r faultReader) vetTarget(node *yamlfile.Node, text string) {
	if node == nil {
		return
	}
	services := slices.Sorted(maps.Keys(r.kinds))
	if target, err := inject.ParseTarget(text); err != nil {
		node.Refuse("%v", err)
	} else if !target.Possible(services, r.sandboxTools) {
		known := slices.Concat(services, r.sandboxTools)
		node.Refuse("%q matches nothing in this task; name a service or a tool (%s), or a service's tool as SERVICE_VERB",
			text, cmp.Or(strings.Join(known, ", "), "it has none"))
	}
}

func (r faultReader) readChanges(written map[string]*yamlfile.Node) (changes []task.ServiceChange) {
	for _, name := range slices.Sorted(maps.Keys(written)) {
		switch kind, known := r.kinds[name]; {
		case !known:
			written[name].Refuse("there is no service %q to change; name one under services", name)
		case r.services[kind].Changes:
			changes = append(changes, task.ServiceChange{Service: name, Index: len(r.changes[name])})
			r.changes[name] = append(r.changes[name], written[name])
		case kind != "": // or it has been refused already
			written[name].Refuse("a service of the kind %s cannot be changed; remove %s from the change", kind, name)
		}
	}
	return changes
}
