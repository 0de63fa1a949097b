package tool

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/trialbox/trialbox/internal/sandbox"
)

// A Shell is one bash that takes command after command, keeping its directory and variables.
// If it exits, or is killed with a command that ran too long, the next command gets a new one.
type Shell struct {
	sandbox sandbox.Executor
	start   string

	mu      sync.Mutex
	process *shellProcess // nil when there is none
}

// NewShell returns a shell that is not yet running. Each new process is first given start as typed
// input, so that start may hand the input over to another shell, as su does.
func NewShell(in sandbox.Executor, start string) *Shell {
	return &Shell{sandbox: in, start: start}
}

// Exec implements [sandbox.Executor] for a command's Script, Stdout and Stderr.
func (s *Shell) Exec(ctx context.Context, cmd sandbox.Command) (int, error) {
	if strings.ContainsRune(cmd.Script, 0) {
		_, err := io.WriteString(cmd.Stderr, "the script contains a NUL byte\n")
		return 126, err
	}
	// An unclosed quote or bracket can leave bash unable to read further commands, so another one meets it first.
	vet := sandbox.Command{Script: "exec bash -n -O extglob", Dir: "/", Stdin: strings.NewReader(cmd.Script), Stderr: cmd.Stderr}
	if exit, err := s.sandbox.Exec(ctx, vet); exit != 0 || err != nil {
		return exit, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.process == nil {
		s.process = startShell(context.WithoutCancel(ctx), s.sandbox)
		if exit, err := s.send(ctx, s.start, io.Discard, io.Discard); s.process == nil {
			return exit, err
		}
	}
	// The redirections are undone afterwards, so a script can neither read later input nor keep the streams.
	quoted := "'" + strings.ReplaceAll(cmd.Script, "'", `'\''`) + "'"
	return s.send(ctx, "eval "+quoted+" </dev/null 8>&1 9>&2 >&8 2>&9 8>&- 9>&-", cmd.Stdout, cmd.Stderr)
}

// Alive reports whether the next command will find the shell as the last one left it.
func (s *Shell) Alive() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.process != nil
}

// send types input, then a line that marks its end on both streams, and waits for the marks.
func (s *Shell) send(ctx context.Context, input string, stdout, stderr io.Writer) (int, error) {
	p := s.process
	// The mark is typed in halves, so that a trace of the line does not contain it.
	first, second := rand.Text(), rand.Text()
	status := p.stdout.until(first+second, stdout)
	errorsEnded := p.stderr.until(first+second, stderr)
	go func() {
		// This fails only when the shell is gone, which p.done reports.
		_, _ = fmt.Fprintf(p.input, "%s\n{ printf '%%s%%s%%03d' %[2]s %[3]s $?; printf '%%s%%s000' %[2]s %[3]s >&8; } 8>&2 2>/dev/null\n",
			input, first, second)
	}()

	var exit string
	for status != nil || errorsEnded != nil {
		select {
		case exit = <-status:
			status = nil
		case <-errorsEnded:
			errorsEnded = nil
		case <-ctx.Done():
			p.kill(context.Cause(ctx))
			return s.ended()
		case <-p.done:
			return s.ended()
		}
	}
	code, _ := strconv.Atoi(exit) // only a script that redefines printf can spoil this
	return code, nil
}

func (s *Shell) ended() (int, error) {
	p := s.process
	<-p.done
	p.stdout.flush()
	p.stderr.flush()
	s.process = nil
	return p.exit, p.err
}

// A shellProcess lives until it exits, is killed, or its sandbox closes.
type shellProcess struct {
	input          io.Writer
	stdout, stderr markedStream
	kill           context.CancelCauseFunc

	done chan struct{} // closed once exit and err are set
	exit int
	err  error
}

func startShell(ctx context.Context, in sandbox.Executor) *shellProcess {
	ctx, kill := context.WithCancelCause(ctx)
	stdin, input := io.Pipe()
	p := &shellProcess{input: input, kill: kill, done: make(chan struct{})}
	go func() {
		defer close(p.done)
		defer kill(nil)
		defer stdin.Close()
		p.exit, p.err = in.Exec(ctx, sandbox.Command{Script: "exec bash", Stdin: stdin, Stdout: &p.stdout, Stderr: &p.stderr})
	}()
	return p
}
