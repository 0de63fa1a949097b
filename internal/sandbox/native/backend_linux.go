package native

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/sandbox/native/wire"
)

// A Backend starts sandboxes. It is safe for concurrent use.
type Backend struct {
	options Options
	grace   time.Duration // for the answer to a cancelled request

	mu     sync.Mutex
	keeper *keeperProcess
	closed bool
}

// New returns a backend, which starts no process until it is used.
func New(options Options) *Backend { return &Backend{options: options, grace: 10 * time.Second} }

// Start starts a sandbox. If this machine cannot, the error ends with the remedy.
func (b *Backend) Start(ctx context.Context, spec sandbox.Spec) (sandbox.Sandbox, error) {
	if spec.Image != sandbox.HostImage {
		return nil, fmt.Errorf("image %q: the native sandbox has only `image: %s`", spec.Image, sandbox.HostImage)
	}
	mounts, err := stageMounts(spec.Mounts)
	if err != nil {
		return nil, err
	}
	k, err := b.runningKeeper(ctx)
	if err != nil {
		return nil, explain(ctx, err)
	}
	s, err := b.start(ctx, k, spec.Resources, mounts)
	if err != nil && strings.HasPrefix(err.Error(), wire.BadMount) {
		return nil, err
	} else if err != nil {
		return nil, explain(ctx, err)
	}
	return s, nil
}

// runningKeeper starts the keeper if there is none, or the last has died.
func (b *Backend) runningKeeper(ctx context.Context) (*keeperProcess, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return nil, fmt.Errorf("%w: its backend is closed", sandbox.ErrLost)
	}
	if b.keeper != nil && !b.keeper.hasExited() {
		return b.keeper, nil
	}
	k, err := startKeeper(ctx, b.options.Hide, b.grace)
	if err == nil {
		b.keeper = k
	}
	return k, err
}

func (b *Backend) start(ctx context.Context, k *keeperProcess, resources sandbox.Resources, mounts []wire.Mount) (*box, error) {
	control, theirs, err := wire.NewControl()
	if err != nil {
		return nil, err
	}
	lease, err := k.control.Dial(descriptor(theirs))
	_ = theirs.Close()
	if err != nil {
		_ = control.Close()
		return nil, lost(err)
	}
	s := &box{control: control, lease: lease, grace: b.grace}
	if err := s.boot(ctx, k, resources, mounts); err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

// boot has the keeper start PID 1, and PID 1 build the sandbox.
func (s *box) boot(ctx context.Context, k *keeperProcess, resources sandbox.Resources, mounts []wire.Mount) error {
	var spawned wire.Spawned
	if err := s.exchange(ctx, s.lease).ask(resources, &spawned); err != nil {
		return err
	} else if spawned.Err != "" {
		return errors.New(spawned.Err)
	}
	boot := wire.Boot{Layers: k.image.Layers, Mounts: mounts, Disk: resources.Disk, Cgroups: spawned.Cgroups, Seccomp: k.seccomp}
	for _, resource := range spawned.Bounded {
		s.enforced = append(s.enforced, sandbox.Resource(resource))
	}
	if resources.Processes > 0 && !slices.Contains(s.enforced, sandbox.Processes) {
		boot.Processes = resources.Processes
		if k.mode == SingleID { // an rlimit counts each user apart, and exempts the host's root
			s.enforced = append(s.enforced, sandbox.Processes)
		}
	}
	if resources.Disk > 0 {
		s.enforced = append(s.enforced, sandbox.Disk)
	}
	slices.Sort(s.enforced)

	x, err := s.dial(ctx)
	if err != nil {
		return err
	}
	defer x.conn.Close()
	if err := x.send(boot); err != nil {
		return err
	}
	return x.reply()
}

// Close ends every sandbox that is left, and the keeper.
func (b *Backend) Close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	if b.keeper == nil {
		return nil
	}
	return b.keeper.stop(b.grace)
}

// descriptor is Fd without its side effect of making the file block.
func descriptor(file *os.File) (fd int) {
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(func(f uintptr) { fd = int(f) })
	}
	return fd
}
