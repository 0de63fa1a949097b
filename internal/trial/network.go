package trial

import (
	"context"

	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
)

// A phase is a part of a trial that has its own network policy.
type phase int

const (
	inSetup phase = iota
	inAction
	inGrading
)

// An outlet is a machine's way out. A nil one is closed.
type outlet struct{}

// openOutlet gives a sandbox an outlet if any of the networks, one for each stage, ever lets anything out. It returns
// the variables that send programs through it, except to the local hosts. Record may be nil.
func (h *Host) openOutlet(ctx context.Context, box sandbox.Sandbox, networks []task.Network, local []string, record func(trajectory.Event)) (*outlet, []string, error) {
	return nil, nil, nil
}

// enter puts a phase's policy in force, and cuts the connections that it does not allow.
func (o *outlet) enter(task.Network, phase) {}

func (o *outlet) close() {}
