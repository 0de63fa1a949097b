package unpack

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/trialbox/trialbox/internal/sandbox/native/overlay"
	"github.com/trialbox/trialbox/internal/sandbox/native/wire"
)

const processName = "trialbox-unpack"

// Run unpacks an archive into a folder that it makes at dir, with others beside it that are of no further use.
// The caller is root of a user namespace. The archive must have the digest diffID, so one that was cut short is refused.
func Run(ctx context.Context, archive *os.File, diffID, dir string, lower []string) error {
	cmd := exec.CommandContext(ctx, "/proc/self/exe")
	cmd.Args, cmd.Stdin = append([]string{processName, diffID, dir}, lower...), archive
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNS, Pdeathsig: unix.SIGKILL}
	problem, err := cmd.CombinedOutput()
	if err != nil && len(problem) > 0 {
		return errors.New(string(problem))
	}
	return err
}

//nolint:gochecknoinits // so that any binary, a test's too, can unpack
func init() {
	if len(os.Args) >= 3 && os.Args[0] == processName {
		if err := unpack(os.Args[1], os.Args[2], os.Args[3:]); err != nil {
			fmt.Fprint(os.Stderr, err)
			unix.Exit(1)
		}
		unix.Exit(0)
	}
}

func unpack(diffID, dir string, lower []string) error {
	if err := enter(dir, lower); err != nil {
		return err
	}
	hash := sha256.New()
	archive := bufio.NewReaderSize(io.TeeReader(os.Stdin, hash), 64<<10)
	if err := apply(archive); err != nil {
		return err
	}
	const maxPadding = 64 << 20
	if _, err := io.Copy(io.Discard, io.LimitReader(archive, maxPadding)); err != nil {
		return err
	}
	if got := fmt.Sprintf("sha256:%x", hash.Sum(nil)); got != diffID {
		return fmt.Errorf("its content has the digest %s, not %s; fetch or build the image again", got, diffID)
	}
	return nil
}

// enter confines this process to the lower layers, with what it writes going to dir.
func enter(dir string, lower []string) (err error) {
	root := wire.StageRoot
	if len(lower) == 0 {
		root, err = dir, os.Mkdir(dir, 0o755)
	} else if err = overlay.Mount(root, dir, lower); err != nil {
		err = fmt.Errorf("%w; keep images on a file system that can hold an overlay's changes, such as ext4, XFS or Btrfs", err)
	}
	if err != nil {
		return err
	}
	if err := unix.Chroot(root); err != nil {
		return os.NewSyscallError("chroot", err)
	}
	return os.Chdir("/")
}
