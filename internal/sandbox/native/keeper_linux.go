package native

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/sandbox/native/keeper"
	"github.com/trialbox/trialbox/internal/sandbox/native/seccomp"
	"github.com/trialbox/trialbox/internal/sandbox/native/wire"
)

// A keeperProcess is the harness's hold on a keeper.
type keeperProcess struct {
	process *os.Process
	control *wire.Control
	exited  chan struct{}

	mode    Mode
	ids     string // names the mode and the host ids that own its files
	noRange error  // why the mode is SingleID
	image   wire.Prepared
	seccomp []byte
}

func startKeeper(ctx context.Context, hide []string, grace time.Duration) (*keeperProcess, error) {
	if err := checkHost(); err != nil {
		return nil, err
	}
	filter, err := seccomp.Filter()
	if err != nil {
		return nil, remedied{err}
	}
	k, err := launchWithMostIDs(ctx, grace)
	if err != nil {
		return nil, fmt.Errorf("make a user namespace: %w", err)
	}
	k.seccomp = filter
	if err := k.prepare(ctx, hide, grace); err != nil {
		_ = k.stop(grace)
		return nil, err
	}
	return k, nil
}

func launchWithMostIDs(ctx context.Context, grace time.Duration) (*keeperProcess, error) {
	attributes := &syscall.SysProcAttr{}
	if ids := keeper.OwnIDs(); os.Geteuid() == 0 && ids.SetGroups {
		ids.Apply(attributes)
		return launch(Root, "root", attributes)
	}
	k, noRange := launchWithRange(ctx, grace)
	if noRange == nil {
		return k, nil
	}
	keeper.IDs{
		Users:  []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		Groups: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	}.Apply(attributes)
	k, err := launch(SingleID, "single", attributes)
	if err == nil {
		k.noRange = noRange
	}
	return k, err
}

// launchWithRange has the ids mapped after the keeper has started, so it keeps its capabilities as ambient ones.
func launchWithRange(ctx context.Context, grace time.Duration) (*keeperProcess, error) {
	ranges, err := findSubordinateIDs()
	if err != nil {
		return nil, err
	}
	attributes := &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWUSER}
	for capability := range uintptr(unix.CAP_CHECKPOINT_RESTORE + 1) {
		attributes.AmbientCaps = append(attributes.AmbientCaps, capability)
	}
	k, err := launch(IDRange, "range-"+ranges.user+"-"+ranges.group, attributes)
	if err != nil {
		return nil, err
	}
	if err := ranges.grant(ctx, k.process.Pid); err != nil {
		_ = k.stop(grace)
		return nil, err
	}
	return k, nil
}

func launch(mode Mode, ids string, attributes *syscall.SysProcAttr) (*keeperProcess, error) {
	control, theirs, err := wire.NewControl()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	attributes.Cloneflags |= unix.CLONE_NEWNS
	attributes.Setsid = true // Ctrl-C is for the harness alone
	cmd := &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{wire.KeeperName}, Env: []string{}, Dir: "/",
		Stderr: os.Stderr, ExtraFiles: []*os.File{theirs}, SysProcAttr: attributes,
	}
	if err := cmd.Start(); err != nil {
		_ = control.Close()
		return nil, err
	}
	k := &keeperProcess{process: cmd.Process, control: control, exited: make(chan struct{}), mode: mode, ids: fmt.Sprintf("%d-%s", os.Geteuid(), ids)}
	go func() {
		_ = cmd.Wait()
		_ = control.Close()
		close(k.exited)
	}()
	return k, nil
}

func (k *keeperProcess) prepare(ctx context.Context, hide []string, grace time.Duration) error {
	var request wire.Prepare
	for _, name := range hide {
		absolute, err := filepath.Abs(name)
		if err != nil {
			return remedied{fmt.Errorf("hide %s: %w", name, err)}
		}
		request.Hide = append(request.Hide, resolve(absolute))
	}
	conn, err := k.control.Dial()
	if err != nil {
		return lost(err)
	}
	defer conn.Close()
	x := &exchange{ctx: ctx, conn: conn, grace: grace, lose: lost}
	if err := x.ask(request, &k.image); err != nil {
		return err
	} else if k.image.Err != "" {
		return errors.New(k.image.Err)
	}
	return nil
}

// resolve follows the links in an absolute path. One that does not exist yet ends at its first missing name.
func resolve(name string) string {
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	if dir, err := filepath.EvalSymlinks(filepath.Dir(name)); err == nil {
		return filepath.Join(dir, filepath.Base(name))
	}
	return resolve(filepath.Dir(name))
}

func (k *keeperProcess) hasExited() bool {
	select {
	case <-k.exited:
		return true
	default:
		return false
	}
}

// stop hangs up and waits. A keeper that has to be killed takes its sandboxes along, but leaves their cgroups.
func (k *keeperProcess) stop(grace time.Duration) error {
	_ = k.control.Close()
	select {
	case <-k.exited:
		return nil
	case <-time.After(grace):
		_ = k.process.Kill()
		return fmt.Errorf("%w: the keeper did not end within %s, and was killed", sandbox.ErrLost, grace)
	}
}
