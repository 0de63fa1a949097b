// Package agent holds the agents that Trialbox brings, and the ways to bring one's own.
// Each is a client of a trial, which records and limits it.
package agent

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trial"
)

// An Agent attempts tasks. It is safe for concurrent use.
type Agent interface {
	// Fit returns the task as this agent needs it to be started, or says why it cannot attempt it.
	Fit(spec task.Task) (task.Task, error)

	// Act works until the agent has no more to do or the trial is over. The trial knows how it went.
	Act(t *trial.Trial)
}

// A Kind is a sort of agent, and describes itself for agent files, their schema and the docs.
type Kind struct {
	Summary  string
	Settings reflect.Type // a struct whose fields an agent file may set beside name, kind and model
	Model    ModelUse

	New func(settings json.RawMessage, caller model.Caller) (Agent, error)
}

// Kinds maps the name of a kind to it.
type Kinds map[string]Kind

// ModelUse says whether a kind of agent takes a model.
type ModelUse int

// The uses of a model.
const (
	NoModel ModelUse = iota
	NeedsModel
)

// The names of the built-in kinds.
const (
	Oracle   = "oracle"
	Nop      = "nop"
	Scripted = "scripted"
	Command  = "command"
	React    = "react"
)

// Builtin returns the kinds that Trialbox brings.
func Builtin() Kinds {
	return Kinds{
		Oracle: kind("Follows each task's reference solution.", NoModel,
			func(struct{}, model.Caller) Agent { return oracle{} }),
		Nop: kind("Does nothing. A task that it passes is broken.", NoModel,
			func(struct{}, model.Caller) Agent { return nop{} }),
		Scripted: kind("Follows a fixed script for each task, with no model.", NoModel,
			func(s scripted, _ model.Caller) Agent { return s }),
		Command: kind("Runs a program in the task's sandbox.", NoModel,
			func(c command, _ model.Caller) Agent { return c }),
		React: kind("Asks a model, runs the tools that it calls, and repeats until it answers.", NeedsModel,
			func(s reactSettings, caller model.Caller) Agent { return react{s, caller} }),
	}
}

func kind[S any](summary string, use ModelUse, build func(S, model.Caller) Agent) Kind {
	return Kind{
		Summary:  summary,
		Settings: reflect.TypeFor[S](),
		Model:    use,
		New: func(raw json.RawMessage, caller model.Caller) (Agent, error) {
			var settings S
			if len(raw) > 0 {
				if err := json.Unmarshal(raw, &settings); err != nil {
					return nil, fmt.Errorf("reading its settings: %w", err)
				}
			}
			return build(settings, caller), nil
		},
	}
}
