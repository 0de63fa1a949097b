package agent

import (
	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trial"
)

type command struct {
	Command string `json:"command" jsonschema:"A shell script, run in the workspace. It reads the instruction on standard input, and what it prints is the answer."`
}

func (command) Fit(spec task.Task) (task.Task, error) {
	if !spec.Environment.HasSandbox() {
		spec.Environment.Image = sandbox.HostImage
	}
	return spec, nil
}

func (c command) Act(t *trial.Trial) { t.RunProgram(c.Command) }
