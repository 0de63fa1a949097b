package task

import (
	"strings"
	"time"
)

// A Build makes an image.
type Build struct {
	Dockerfile string            `json:"dockerfile"`        // its text
	Context    Files             `json:"context,omitempty"` // relative, and without what .dockerignore names
	Args       map[string]string `json:"args,omitempty"`
	Target     string            `json:"target,omitempty"`
	Time       Duration          `json:"time,omitempty"` // 0 for the default
}

// A Process is started with its machine, as the image's user, and left running.
// It is the entrypoint with the command as arguments. Where one is nil, it is the image's.
type Process struct {
	Entrypoint *[]string `json:"entrypoint,omitempty"`
	Command    *[]string `json:"command,omitempty"`
}

// A Health check is tried until it passes, before the agent starts.
type Health struct {
	Command       string   `json:"command,omitempty" form:"text" jsonschema:"Shell that exits 0 once the machine is ready."`
	Argv          []string `json:"argv,omitempty" form:"-"` // in place of Command, for a machine that may have no bash
	Interval      Duration `json:"interval,omitempty" jsonschema:"The wait between tries. The default is 5s."`
	Timeout       Duration `json:"timeout,omitempty" jsonschema:"The time for one try. The default is 30s."`
	Retries       int      `json:"retries,omitempty" jsonschema:"How many tries may fail. The default is 3."`
	StartPeriod   Duration `json:"start_period,omitempty" jsonschema:"How long failures do not count. The default is none."`
	StartInterval Duration `json:"start_interval,omitempty" jsonschema:"The wait between tries in that period. The default is 5s."`
}

// WithDefaults returns the check with every unset field that has a default set to it.
func (h Health) WithDefaults() Health {
	setDefault(&h.Interval, Duration(5*time.Second))
	setDefault(&h.Timeout, Duration(30*time.Second))
	setDefault(&h.Retries, 3)
	setDefault(&h.StartInterval, Duration(5*time.Second))
	return h
}

// A Command is a script that a benchmark runs at some point of a trial.
type Command struct {
	Shell   string   `json:"shell"`
	User    string   `json:"user,omitempty"`    // empty for the image's
	Sidecar string   `json:"sidecar,omitempty"` // empty for the agent's machine
	Time    Duration `json:"time,omitempty"`    // 0 for the limit on setup
}

// A HostValue is a variable that the user passes with --env.
type HostValue struct {
	From     string  `json:"from"`
	Fallback *string `json:"fallback,omitempty"` // with none, a run that does not pass it is refused
}

// In returns the value among the passed variables, as NAME=value, or else the fallback if there is one.
func (v HostValue) In(passed []string) (value string, ok bool) {
	for _, entry := range passed {
		if value, ok := strings.CutPrefix(entry, v.From+"="); ok {
			return value, true
		}
	}
	if v.Fallback == nil {
		return "", false
	}
	return *v.Fallback, true
}

// A Sidecar is a further machine of a trial, which the others reach by its name. It has the task's network policy.
type Sidecar struct {
	Name        string      `json:"name"`
	Aliases     []string    `json:"aliases,omitempty"`
	Environment Environment `json:"environment"`

	// Finishes means that its process must exit 0 before the next machine starts.
	Finishes bool `json:"finishes,omitempty"`

	// Late means that it starts after the agent's machine, on which it depends.
	Late bool `json:"late,omitempty"`
}

// An Export is a path that is kept as evidence, beside the artifacts. One that is missing is passed over.
type Export struct {
	Path    string   `json:"path"`              // absolute, or from the working directory
	Sidecar string   `json:"sidecar,omitempty"` // empty for the agent's machine
	Exclude []string `json:"exclude,omitempty"` // patterns, as tar's
}
