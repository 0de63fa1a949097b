package trial

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/task"
)

// grace is how long a new process is watched, so that one which cannot start is not taken for the agent's failure.
const grace = 100 * time.Millisecond

// A process runs in the background until it exits or its machine is closed. A nil one never fails.
type process struct {
	done chan struct{}
	err  error // set before done is closed; nil after exit 0
}

func (m *machine) startProcess(ctx context.Context, spec *task.Process, user string) error {
	if spec == nil {
		return nil
	}
	entrypoint, command := m.image.Config.Entrypoint, m.image.Config.Cmd
	if spec.Entrypoint != nil {
		entrypoint = *spec.Entrypoint
	}
	if spec.Command != nil {
		command = *spec.Command
	}
	argv := slices.Concat(entrypoint, command)
	if isIdle(argv) {
		return nil
	}
	p := &process{done: make(chan struct{})}
	go func() {
		defer close(p.done)
		stdout, stderr := sandbox.Output{Limit: maxLog}, sandbox.Output{Limit: maxLog}
		var exit int
		exit, p.err = m.Exec(context.WithoutCancel(ctx), sandbox.Command{Argv: argv, User: user, Stdout: &stdout, Stderr: &stderr})
		if p.err == nil && exit != 0 {
			p.err = fmt.Errorf("the machine's process, %s, failed with %s", argv[0], exitDetail(exit, stdout.String()+"\n"+stderr.String()))
		}
	}()
	m.process = p
	return p.outlasts(ctx, grace)
}

// isIdle reports whether a process would only keep a container alive, which a sandbox does not need.
func isIdle(argv []string) bool {
	return slices.Contains([]string{"", "sleep infinity", "sh -c sleep infinity", "tail -f /dev/null"}, strings.Join(argv, " "))
}

func (p *process) failure() error {
	if p == nil {
		return nil
	}
	select {
	case <-p.done:
		return p.err
	default:
		return nil
	}
}

// outlasts waits for the whole time, unless the process fails.
func (p *process) outlasts(ctx context.Context, wait time.Duration) error {
	var done chan struct{}
	if p != nil {
		done = p.done
	}
	for passed := time.After(wait); ; done = nil {
		select {
		case <-done:
			if p.err != nil {
				return p.err
			}
		case <-passed:
			return nil
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (p *process) finishes(ctx context.Context, limit task.Duration) error {
	if p == nil {
		return nil
	}
	select {
	case <-p.done:
		return p.err
	case <-time.After(time.Duration(limit)):
		return fmt.Errorf("its process did not end within %s; mend it, or raise limits.setup_time", limit)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
