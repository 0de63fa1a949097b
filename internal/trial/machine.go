package trial

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/tool"
)

// A machine is a sandbox whose commands get a task's variables and start in its working directory.
type machine struct {
	sandbox.Sandbox

	dir string
	env []string
}

func (h *Host) startMachine(ctx context.Context, spec *task.Task, resources sandbox.Resources, mounts []sandbox.Mount) (*machine, error) {
	started, err := h.Sandboxes.Start(ctx, sandbox.Spec{Image: spec.Environment.Image, Resources: resources, Mounts: mounts})
	if err != nil {
		return nil, err
	}
	env := dateVariables(spec.Date)
	for _, name := range slices.Sorted(maps.Keys(spec.Environment.Env)) {
		env = append(env, name+"="+spec.Environment.Env[name])
	}
	return &machine{Sandbox: started, dir: spec.Environment.Workdir, env: append(env, h.Env...)}, nil
}

func (m *machine) Exec(ctx context.Context, cmd sandbox.Command) (int, error) {
	cmd.Dir, cmd.Env = cmp.Or(cmd.Dir, m.dir), slices.Concat(m.env, cmd.Env)
	return m.Sandbox.Exec(ctx, cmd)
}

// prepare brings the sandbox to the state that the agent finds, and notes that state for grading.
func (t *Trial) prepare(ctx context.Context) (err error) {
	env, limits := t.Task.Environment, t.Task.Limits
	if !env.HasSandbox() {
		return nil
	}
	if t.machine, err = t.host.startMachine(ctx, t.Task, limits.Resources(), t.Task.Mounts); err != nil {
		return err
	}
	t.before = under(task.Workspace, t.Task.Files)
	if err := t.host.restore(ctx, t.machine, t.before); err != nil {
		return fmt.Errorf("copying the task's files: %w", err)
	}
	ports, err := t.world.Join(ctx, t.machine)
	if err != nil {
		return err
	}
	t.machine.env = slices.Concat(ports, t.machine.env)
	if env.Workdir != task.Workspace {
		if err := t.runSetup(ctx, t.machine, sandbox.Command{Script: `mkdir -p "$1"`, Args: []string{env.Workdir}, Dir: "/"}); err != nil {
			return err
		}
	}
	for _, script := range env.Setup {
		if err := t.runSetup(ctx, t.machine, sandbox.Command{Script: script}); err != nil {
			return err
		}
	}

	tools := tool.Machine{Sandbox: t.machine, Timeout: time.Duration(limits.CommandTime), Output: int(limits.Output)}
	if env.Shell == task.PersistentShell {
		tools.Shell = tool.NewShell(t.machine, env.ShellStart)
		if err := t.runSetup(ctx, tools.Shell, sandbox.Command{Script: "true"}); err != nil {
			return err
		}
	}
	t.tools = tools.Tools()
	return t.noteStart(ctx)
}

func (t *Trial) runSetup(ctx context.Context, in sandbox.Executor, cmd sandbox.Command) error {
	limit := t.Task.Limits.SetupTime
	ran, err := sandbox.Run(ctx, in, cmd, time.Duration(limit), maxLog)
	switch {
	case err != nil:
		return err
	case ran.TimedOut:
		return fmt.Errorf("setup did not end within %s; mend it, or raise limits.setup_time", limit)
	case ran.Exit != 0:
		return fmt.Errorf("setup failed with %s", exitDetail(ran.Exit, cmp.Or(ran.Stderr.String(), ran.Stdout.String())))
	}
	return nil
}

// noteStart stores what setup made. A sealed check is given that, not a second run of setup, which may differ.
func (t *Trial) noteStart(ctx context.Context) (err error) {
	roots := evidenceRoots(t.Task)
	setUp := len(t.Task.Environment.Setup) > 0 || t.Task.Environment.ShellStart != ""
	if setUp || len(roots) > 1 {
		if t.before, err = t.collectEvidence(ctx); err != nil {
			return fmt.Errorf("after setup, %w", err)
		}
	}
	sealedProgram := func(c task.Check) bool {
		return t.host.Checks[c.Kind].RunsProgram && (t.Task.Grading == task.Sealed || c.Milestone)
	}
	if !setUp || !slices.ContainsFunc(t.Task.Checks, sealedProgram) {
		return nil
	}
	outside := func(file sandbox.File) bool { return !inAny(roots, file.Path) }
	if t.prepared, err = t.collect(ctx, t.machine.Changes, outside); err != nil {
		return fmt.Errorf("after setup, %w", err)
	}
	return nil
}

// under places relative files in a directory.
func under(dir string, files task.Files) task.Files {
	placed := slices.Clone(files)
	for i := range placed {
		placed[i].Path = path.Join(dir, placed[i].Path)
	}
	return placed
}
