package sandbox

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"
)

// A Result is how a command ended.
type Result struct {
	Exit           int // meaningless if it timed out
	TimedOut       bool
	Stdout, Stderr Output
}

// OK reports whether the command exited 0 in time.
func (r *Result) OK() bool { return r.Exit == 0 && !r.TimedOut }

// An Executor runs commands, as [Sandbox.Exec] does.
type Executor interface {
	Exec(ctx context.Context, cmd Command) (exit int, err error)
}

var errTimedOut = errors.New("command timed out")

// Run runs a command for at most timeout, and keeps up to limit bytes of each stream.
// The command's own Stdout, if it has one, is written too.
// A timeout is a result, not an error. After an error, the result holds the output so far.
func Run(ctx context.Context, in Executor, cmd Command, timeout time.Duration, limit int) (*Result, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, errTimedOut)
	defer cancel()
	result := &Result{Stdout: Output{Limit: limit}, Stderr: Output{Limit: limit}}
	cmd.Stdout, cmd.Stderr = io.MultiWriter(&result.Stdout, cmp.Or(cmd.Stdout, io.Discard)), &result.Stderr
	var err error
	if result.Exit, err = in.Exec(ctx, cmd); errors.Is(err, errTimedOut) {
		result.TimedOut, err = true, nil
	}
	return result, err
}
