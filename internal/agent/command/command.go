// Package command runs an agent that is a program, in the task's sandbox.
package command

import (
	"context"

	"github.com/trialbox/trialbox/internal/agent"
	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trial"
)

// Kind returns the kind of agent that runs in the sandbox.
func Kind() agent.Kind {
	return agent.NewKind("Runs a program in the task's sandbox.", agent.MayTakeModel,
		func(_ context.Context, c command, _ agent.Means) (agent.Agent, error) { return c, nil })
}

type command struct {
	Command string `json:"command" jsonschema:"A shell script, run in the workspace. It reads the instruction on standard input, and what it prints is the answer."`
}

func (command) Fit(spec task.Task) (task.Task, error) {
	if !spec.Environment.HasSandbox() {
		spec.Environment.Image = sandbox.HostImage
	}
	return spec, nil
}

func (c command) Act(t *trial.Trial) { t.RunProgram(t.Sandbox(), sandbox.Command{Script: c.Command}) }
