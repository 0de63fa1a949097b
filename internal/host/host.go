// Package host runs commands on the user's own machine, with no isolation.
// Only what the user has explicitly allowed may come here.
package host

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"github.com/trialbox/trialbox/internal/sandbox"
)

// lastOutput is how long output is still read after a command has exited and left its streams to a child.
const lastOutput = 200 * time.Millisecond

// A Shell is a [sandbox.Executor] that is no sandbox.
type Shell struct {
	Dir     string
	Environ []string

	// KeepBackground lets what a command started outlive it.
	KeepBackground bool
}

// Exec runs a script with the system's shell, in a process group of its own.
func (s Shell) Exec(ctx context.Context, cmd sandbox.Command) (int, error) {
	process := shellCommand(ctx, cmd.Script)
	process.Dir, process.Env = s.Dir, slices.Concat(s.Environ, cmd.Env)
	process.Stdin, process.Stdout, process.Stderr = cmd.Stdin, cmd.Stdout, cmd.Stderr
	process.Cancel, process.WaitDelay = func() error { return killAll(process.Process) }, lastOutput
	if err := process.Start(); err != nil {
		return 0, errors.Join(context.Cause(ctx), fmt.Errorf("starting a command on this machine: %w", err))
	}
	err := process.Wait()
	if !s.KeepBackground {
		_ = killAll(process.Process) // most often there is nothing left
	}
	if _, exited := errors.AsType[*exec.ExitError](err); exited || errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return process.ProcessState.ExitCode(), err
}
