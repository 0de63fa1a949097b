// Package command runs an agent that is a program, in the task's sandbox, with a door to the trial on its loopback.
package command

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/trialbox/trialbox/internal/agent"
	"github.com/trialbox/trialbox/internal/gateway"
	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/trial"
)

// Kind returns the kind of agent that runs in the sandbox.
func Kind() agent.Kind {
	return agent.NewKind("Runs a program in the task's sandbox.", agent.MayTakeModel, build)
}

type command struct {
	settings settings
	means    agent.Means
	kit      kit
	env      []string
}

func build(ctx context.Context, s settings, means agent.Means) (agent.Agent, error) {
	c := &command{settings: s, means: means}
	if len(s.API) > 0 {
		api, err := means.ChooseAPI(s.API)
		if err != nil {
			return nil, err
		}
		c.env = append(c.env, "TRIALBOX_API="+api)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		c.env = append(c.env, name+"="+s.Env[name])
	}
	mounts := s.mounts()
	err := admit(mounts, means.Private)
	if err != nil {
		return nil, err
	}
	if c.kit, err = findPrograms(ctx, s.Programs, means); err != nil {
		return nil, err
	}
	if s.Install != "" {
		installed, err := installOnce(ctx, s.Install, c.kit, means)
		if err != nil {
			return nil, err
		}
		c.kit.add(sandbox.Mount{Source: installed, Target: installDir}, installDir+"/bin")
	}
	c.kit.mounts = append(c.kit.mounts, mounts...)
	return c, nil
}

func (c *command) Fit(spec task.Task) (task.Task, error) {
	if !spec.Environment.HasSandbox() {
		spec.Environment.Image = sandbox.HostImage
	}
	spec.Mounts = slices.Concat(spec.Mounts, c.kit.mounts)
	limits, least := &spec.Limits, c.settings.AtLeast
	limits.Loop.Noise = slices.Concat(limits.Loop.Noise, c.settings.Noise)
	limits.Memory, limits.Processes, limits.Disk = max(limits.Memory, least.Memory), max(limits.Processes, least.Processes), max(limits.Disk, least.Disk)
	return spec, nil
}

func (c *command) Act(t *trial.Trial) {
	ctx, box := t.Context(), t.Sandbox()
	if ctx.Err() != nil {
		return
	}
	// Where /usr is read-only, an agent does without the command. The loss of the sandbox shows in the next step.
	_ = putFile(ctx, box, sandbox.File{Path: gateway.ToolCommandPath, Mode: 0o755}, gateway.ToolCommand)
	listener, err := box.Listen(ctx, sandbox.AnyPort())
	if err != nil {
		t.Fail(trajectory.SandboxFault, fmt.Errorf("opening the gateway in the sandbox: %w", err))
		return
	}
	door := c.means.Gateway.Open(t, c.means.ModelName)
	defer door.Close()
	t.RunProgram(box, sandbox.Command{Script: c.kit.script(c.settings.Command), Env: append(door.Env(door.Serve(listener)), c.env...)})
}

func putFile(ctx context.Context, box sandbox.Sandbox, file sandbox.File, content string) error {
	file.Size = int64(len(content))
	return box.Put(ctx, func(emit sandbox.FileFunc) error { return emit(file, strings.NewReader(content)) })
}

// A kit is the programs that an agent brings into a sandbox.
type kit struct {
	mounts   []sandbox.Mount
	path     []string // folders to search before the sandbox's own
	versions []string // what each required program says of itself
}

// add shows a mount, whose programs in bin come before all that were added earlier.
func (k *kit) add(mount sandbox.Mount, bin string) {
	if !slices.Contains(k.mounts, mount) {
		k.mounts = append(k.mounts, mount)
	}
	if !slices.Contains(k.path, bin) {
		k.path = slices.Insert(k.path, 0, bin)
	}
}

// script puts the kit on a script's PATH, and keeps the numbers of its lines.
func (k *kit) script(script string) string {
	if len(k.path) == 0 {
		return script
	}
	return "PATH=" + shellescape.Quote(strings.Join(k.path, ":")) + ":$PATH; " + script
}

func (k *kit) start(ctx context.Context, on sandbox.Backend) (sandbox.Sandbox, error) {
	return on.Start(ctx, sandbox.Spec{Image: sandbox.HostImage, Mounts: k.mounts})
}
