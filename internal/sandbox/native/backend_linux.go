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

	"golang.org/x/sys/unix"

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
	if spec.Peers != nil {
		return nil, errors.New("sandboxes that reach one another, as Compose services do, need Docker; run with `--sandbox docker`")
	}
	mounts, err := stageMounts(spec.Mounts)
	if err != nil {
		return nil, err
	}
	k, err := b.runningKeeper(ctx)
	if err != nil {
		return nil, explain(ctx, err)
	}
	root, err := b.rootOf(ctx, k, spec.Image)
	if err != nil {
		return nil, fmt.Errorf("image %q: %w", spec.Image, err)
	}
	s, err := b.start(ctx, k, root, spec.Resources, mounts)
	if err != nil {
		_ = root.inUse.Close()
	}
	if err != nil && strings.HasPrefix(err.Error(), wire.BadMount) {
		return nil, err
	} else if err != nil {
		return nil, explain(ctx, err)
	}
	return s, nil
}

// A root is an image that is ready to mount.
type root struct {
	layers []wire.Layer
	cache  string // as the keeper sees it; empty for the host image
	inUse  *lock  // nil for the host image
}

func (b *Backend) rootOf(ctx context.Context, k *keeperProcess, image string) (root, error) {
	if image == sandbox.HostImage {
		return root{layers: k.image.Layers}, nil
	} else if b.options.Images == nil {
		return root{}, fmt.Errorf("with no store of images, there is only `image: %s`", sandbox.HostImage)
	}
	layers, err := layersOf(b.options.Images, image)
	if err != nil {
		return root{}, err
	}
	c, err := b.openCache(k)
	if err != nil {
		return root{}, err
	}
	inUse, err := waitForLock(ctx, c.useLock(), unix.LOCK_SH)
	if err != nil {
		return root{}, err
	}
	lower, err := c.unpack(ctx, layers)
	if err != nil {
		_ = inUse.Close()
		return root{}, err
	}
	return root{[]wire.Layer{{Point: "/", Lower: lower}}, staged(c.dir), inUse}, nil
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
	hide := b.options.Hide
	if b.options.Images != nil {
		hide = append(slices.Clip(hide), b.options.Images.Dir)
	}
	k, err := startKeeper(ctx, hide, b.grace)
	if err == nil {
		b.keeper = k
	}
	return k, err
}

func (b *Backend) start(ctx context.Context, k *keeperProcess, root root, resources sandbox.Resources, mounts []wire.Mount) (*box, error) {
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
	s := &box{control: control, lease: lease, image: root.inUse, grace: b.grace}
	if err := s.boot(ctx, k, root, resources, mounts); err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

// boot has the keeper start PID 1, and PID 1 build the sandbox.
func (s *box) boot(ctx context.Context, k *keeperProcess, root root, resources sandbox.Resources, mounts []wire.Mount) error {
	job := wire.Job{Spawn: (*wire.Spawn)(&resources)}
	if resources.Disk == 0 { // only a tmpfs can hold a bound
		job.Cache = root.cache
	}
	var spawned wire.Spawned
	if err := s.exchange(ctx, s.lease).ask(job, &spawned); err != nil {
		return err
	} else if spawned.Err != "" {
		return errors.New(spawned.Err)
	}
	boot := wire.Boot{
		Layers: root.layers, Mounts: mounts, Disk: resources.Disk, Scratch: spawned.Scratch,
		OneID: k.mode == SingleID, Cgroups: spawned.Cgroups, Seccomp: k.seccomp,
	}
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
