package trial

import (
	"fmt"
	"strings"

	"github.com/trialbox/trialbox/internal/plain"
	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/trajectory"
)

// maxLog is how much of a program's standard error is kept.
const maxLog = 64 << 10

// RunProgram runs an agent that is a program, in the sandbox, until it exits or the trial ends.
// It reads the instruction, and what it has printed by then is its answer.
func (t *Trial) RunProgram(script string) {
	if t.beginAction() != nil {
		return
	}
	defer t.busy.Done()
	stdout, stderr := sandbox.Output{Limit: MaxAnswer}, sandbox.Output{Limit: maxLog}
	exit, err := t.machine.Exec(t.acting, sandbox.Command{
		Script: script, Stdin: strings.NewReader(t.task.Instruction), Stdout: &stdout, Stderr: &stderr,
	})

	t.mu.Lock()
	defer t.mu.Unlock()
	t.external = true
	log := strings.TrimSpace(plain.Data(stderr.String()))
	if log != "" {
		t.record(trajectory.Event{Log: &trajectory.Log{Text: log}})
	}
	t.keepAnswer(&stdout)
	switch {
	case err != nil:
		t.finish(trajectory.End{Fault: trajectory.SandboxFault, Detail: err.Error()})
	case exit != 0:
		t.finish(trajectory.End{Stop: trajectory.Crashed, Detail: exitDetail(exit, log)})
	default:
		t.finish(trajectory.End{Stop: trajectory.Finished})
	}
}

// exitDetail gives a command's exit status with its last words.
func exitDetail(exit int, output string) string {
	output = strings.TrimSpace(output)
	if output == "" {
		return fmt.Sprintf("exit status %d", exit)
	}
	return fmt.Sprintf("exit status %d: %s", exit, output[strings.LastIndexByte(output, '\n')+1:])
}
