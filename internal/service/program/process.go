package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/trialbox/trialbox/internal/plain"
	"github.com/trialbox/trialbox/internal/sandbox"
)

const (
	maxLog    = 8 << 10
	lastLines = 5 // of a log, in an error
)

// A process is a command that is meant to run until its service closes.
type process struct {
	life context.Context // its cause says how the process ended
	kill context.CancelFunc

	mu  sync.Mutex
	log sandbox.Output
}

// serve starts the machine's server. Its standard error is logged, and so is its output unless the command takes that.
func (m *machine) serve(ctx context.Context, cmd sandbox.Command) {
	ctx, kill := context.WithCancel(context.WithoutCancel(ctx))
	life, end := context.WithCancelCause(context.Background())
	p := &process{life: life, kill: kill, log: sandbox.Output{Limit: maxLog}}
	if cmd.Stderr = p; cmd.Stdout == nil {
		cmd.Stdout = p
	}
	m.server = p
	go func() {
		exit, err := m.box.Exec(ctx, cmd)
		end(cmp.Or(err, fmt.Errorf("its command ended with exit status %d, and must stay in the foreground", exit)))
	}()
}

// watch stands in for the process of a server that another has started. It lives until it is stopped.
func (m *machine) watch() {
	life, kill := context.WithCancel(context.Background())
	m.server = &process{life: life, kill: kill}
}

// Write adds to the log.
func (p *process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.Write(data)
}

func (p *process) stop() {
	p.kill()
	<-p.life.Done()
}

// fault returns an error if the process ended because its sandbox was lost.
func (p *process) fault() error {
	if cause := context.Cause(p.life); errors.Is(cause, sandbox.ErrLost) {
		return cause
	}
	return nil
}

// failedStart ends a server that did not become ready, and explains with its last output.
func (p *process) failedStart(err error) error {
	select {
	case <-p.life.Done():
		err = context.Cause(p.life)
	case <-time.After(200 * time.Millisecond): // a server drops its connections just before it exits
	}
	p.stop()
	p.mu.Lock()
	defer p.mu.Unlock()
	return fmt.Errorf("%w%s", err, lastWords(p.log.String()))
}

// lastWords returns the end of some output as the end of an error, or nothing.
func lastWords(output string) string {
	if blank(output) {
		return ""
	}
	lines := strings.Split(strings.TrimSpace(output), "\n")
	lines = lines[max(len(lines)-lastLines, 0):]
	for i, line := range lines {
		lines[i] = plain.Line(strings.TrimSpace(line), 200)
	}
	return "; its last output: " + strings.Join(lines, " | ")
}

// awaitPort returns once the server takes a connection.
func (m *machine) awaitPort(ctx context.Context, port uint16) error {
	ctx, cancel := context.WithTimeoutCause(ctx, m.timeout,
		fmt.Errorf("nothing listened at 127.0.0.1:%d within %s; check the port, or raise limits.command_time", port, m.timeout))
	defer cancel()
	for {
		if conn, err := m.box.Dial(ctx, port); err == nil {
			return conn.Close()
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-m.server.life.Done():
			return context.Cause(m.server.life)
		case <-time.After(10 * time.Millisecond):
		}
	}
}
