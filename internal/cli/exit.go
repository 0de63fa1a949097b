package cli

import (
	"context"
	"errors"
)

// Exit statuses. 1 and 4 are kept for gates.
const (
	exitDone        = 0   // failed trials are results, not errors
	exitUsage       = 2   // bad usage or files, or anything else that kept a command from its work
	exitIncomplete  = 3   // the run has missing or errored trials
	exitInterrupted = 130 // by a signal
)

// An exitError ends the command with a status of its own. Its message may be empty.
type exitError struct {
	status  int
	message string
}

func (e exitError) Error() string { return e.message }

func exitStatus(ctx context.Context, err error) int {
	if errors.Is(context.Cause(ctx), errInterrupted) {
		return exitInterrupted
	}
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.status
	}
	if err != nil {
		return exitUsage
	}
	return exitDone
}
