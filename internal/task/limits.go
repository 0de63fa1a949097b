package task

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/trialbox/trialbox/internal/sandbox"
)

// Limits bound one trial. An agent that reaches one is stopped, and graded on what it has done.
type Limits struct {
	Steps       int      `json:"steps,omitempty" jsonschema:"The most turns the agent may take. The default is 50."`
	Time        Duration `json:"time,omitempty" jsonschema:"The agent's time, not counting waits for a provider. The default is 10m."`
	CommandTime Duration `json:"command_time,omitempty" jsonschema:"The time for one tool call. The default is 60s."`
	SetupTime   Duration `json:"setup_time,omitempty" jsonschema:"The time for each setup script. The default is 10m."`
	CheckTime   Duration `json:"check_time,omitempty" jsonschema:"The time for each check that runs a program. The default is 2m."`
	Tokens      int64    `json:"tokens,omitempty" jsonschema:"Input and output tokens over all model calls. The default is no limit."`
	Cost        float64  `json:"cost,omitempty" jsonschema:"US dollars over all model calls. The default is no limit."`
	Output      Size     `json:"output,omitempty" jsonschema:"How much of a tool's output the agent is given: the start and the end. The default is 16KiB."`
	Loop        Loop     `json:"loop,omitzero" jsonschema:"When an agent that repeats itself is stopped."`

	CPUs      float64 `json:"cpus,omitempty" jsonschema:"Processor time, in cores. The default is 2."`
	Memory    Size    `json:"memory,omitempty" jsonschema:"Memory, which files written count toward. The default is 2GiB."`
	Processes int     `json:"processes,omitempty" jsonschema:"Processes and threads at once. The default is 512."`
	Disk      Size    `json:"disk,omitempty" jsonschema:"Files written. The default is 1GiB."`
}

func (l Limits) withDefaults() Limits {
	setDefault(&l.Steps, 50)
	setDefault(&l.Time, Duration(10*time.Minute))
	setDefault(&l.CommandTime, Duration(time.Minute))
	setDefault(&l.SetupTime, Duration(10*time.Minute))
	setDefault(&l.CheckTime, Duration(2*time.Minute))
	setDefault(&l.Output, 16<<10)
	setDefault(&l.CPUs, 2)
	setDefault(&l.Memory, 2<<30)
	setDefault(&l.Processes, 512)
	setDefault(&l.Disk, 1<<30)
	return l
}

// Resources returns the limits that the sandbox enforces.
func (l Limits) Resources() sandbox.Resources {
	return sandbox.Resources{CPUs: l.CPUs, Memory: int64(l.Memory), Processes: l.Processes, Disk: int64(l.Disk)}
}

// A Duration is a positive length of time, written with its unit.
type Duration time.Duration

func (d Duration) String() string { return time.Duration(d).String() }

// MarshalText implements [encoding.TextMarshaler].
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(string(text), " ", "")))
	if err != nil || parsed <= 0 {
		return fmt.Errorf("%q is not a length of time; write it with a unit, such as 90s, 5m or 1h30m", text)
	}
	*d = Duration(parsed)
	return nil
}

// A Size is a positive number of bytes, written with or without a unit.
type Size int64

func (s Size) String() string { return humanize.IBytes(uint64(s)) }

// MarshalText implements [encoding.TextMarshaler].
func (s Size) MarshalText() ([]byte, error) { return strconv.AppendInt(nil, int64(s), 10), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Size) UnmarshalText(text []byte) error {
	parsed, err := humanize.ParseBytes(string(text))
	// The library would read the decimal comma of 1,5GB as a thousands separator.
	if err != nil || parsed == 0 || parsed > math.MaxInt64 || strings.Contains(string(text), ",") {
		return fmt.Errorf("%q is not a size; write it like 64KiB, 500MB or 1.5GiB", text)
	}
	*s = Size(parsed)
	return nil
}
