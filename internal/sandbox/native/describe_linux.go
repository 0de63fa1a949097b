package native

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/trialbox/trialbox/internal/sandbox"
)

// Describe runs a command in a real sandbox, and says what sandboxes can do on this machine.
func (b *Backend) Describe(ctx context.Context) (Capabilities, error) {
	s, err := b.Start(ctx, sandbox.Spec{
		Image:     sandbox.HostImage,
		Resources: sandbox.Resources{CPUs: 1, Memory: 256 << 20, Processes: 64, Disk: 16 << 20},
	})
	if err != nil {
		return Capabilities{}, err
	}
	defer s.Close()
	result, err := sandbox.Run(ctx, s, sandbox.Command{Script: "true"}, time.Minute, 1024)
	if err != nil {
		return Capabilities{}, err
	}
	if !result.OK() {
		return Capabilities{}, fmt.Errorf("bash does not run in a sandbox: %q; install one that needs nothing outside /usr, /bin and /lib", result.Stderr.String())
	}
	k, err := b.runningKeeper(ctx)
	if err != nil {
		return Capabilities{}, err
	}
	return Capabilities{k.mode, s.Enforced(), k.shortfalls(s.Enforced())}, nil
}

func (k *keeperProcess) shortfalls(enforced []sandbox.Resource) []Shortfall {
	list := []Shortfall{}
	add := func(problem, remedy string) { list = append(list, Shortfall{problem, remedy}) }
	if k.mode == SingleID {
		add(fmt.Sprintf("a sandbox has no user but root, so su and chown fail (%v)", k.noRange),
			"install newuidmap (package uidmap or shadow-utils) and run "+
				"`sudo usermod --add-subuids 100000-165535 --add-subgids 100000-165535 $USER`, with a range that is free; or run with sudo")
	}
	if k.mode != Root {
		add("a sandbox can add programs under /usr, but not change or remove this machine's", "run with sudo")
	}
	for _, resource := range []sandbox.Resource{sandbox.CPUs, sandbox.Memory, sandbox.Processes} {
		if slices.Contains(enforced, resource) {
			continue
		}
		problem := fmt.Sprintf("the %s limit does not hold, for want of a writable cgroup", resource)
		if resource == sandbox.Processes && k.mode == IDRange {
			problem = "the processes limit holds only for each user of a sandbox, for want of a writable cgroup"
		}
		add(problem, cgroupRemedy(k.mode))
	}
	for _, layer := range k.image.Layers {
		if layer.ReadOnly {
			add(layer.Point+" is read-only in a sandbox, because the kernel will not overlay it",
				"unmount what is mounted below "+layer.Point+", or have tasks install programs elsewhere")
		}
	}
	if k.image.NoXattr {
		add("a command cannot remake a directory of its image, or remove one that came with files", "use Linux 6.6 or later")
	}
	return list
}
