package pid1

import (
	"errors"
	"fmt"
	"os"
	"path"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/trialbox/trialbox/internal/sandbox/native/wire"
)

// graftPoints lies below the image's lowest layer, so that a mount's target exists without being a change.
const graftPoints = wire.StageDisk + "/points"

// A graft is a read-only view of the host's files that is attached nowhere yet.
type graft struct {
	fd     int
	target string
}

// takeGrafts is called while the host's files are in reach, and before the image is mounted.
func takeGrafts(mounts []wire.Mount) ([]graft, error) {
	var grafts []graft
	for _, m := range mounts {
		fd, err := sealedCopy(m.Source)
		if err == nil {
			err = makePoint(graftPoints+m.Target, fd)
		}
		if err != nil {
			return nil, fmt.Errorf(wire.BadMount+"%s: %w", m.Target, err)
		}
		grafts = append(grafts, graft{fd, m.Target})
	}
	return grafts, nil
}

func sealedCopy(source string) (int, error) {
	fd, err := unix.OpenTree(unix.AT_FDCWD, source, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
	if err != nil {
		return -1, err
	}
	return fd, unix.MountSetattr(fd, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &unix.MountAttr{
		Attr_set: unix.MOUNT_ATTR_RDONLY | unix.MOUNT_ATTR_NOSUID | unix.MOUNT_ATTR_NODEV,
	})
}

// makePoint makes an empty directory or file, whichever source is.
func makePoint(point string, source int) error {
	stat, err := lstat(source, "")
	if err != nil {
		return err
	}
	if stat.Mode&unix.S_IFMT == unix.S_IFDIR {
		return os.MkdirAll(point, 0o755)
	}
	if err := os.MkdirAll(path.Dir(point), 0o755); err != nil {
		return err
	}
	return os.WriteFile(point, nil, 0o644)
}

// ensurePoint makes a target that the image keeps from view in [graftPoints], by a link or a removal on the way to it.
func (t *tree) ensurePoint(g graft) error {
	if _, err := os.Lstat(g.target); !errors.Is(err, unix.ENOENT) {
		return nil
	}
	parent, err := makeDir(path.Dir(g.target))
	if err != nil {
		return err
	}
	defer unix.Close(parent)
	dir, err := os.Readlink("/proc/self/fd/" + strconv.Itoa(parent))
	if err != nil {
		return err
	}
	point := path.Join(dir, path.Base(g.target))
	t.points = append(t.points, point)
	return makePoint(point, g.fd)
}

// attach is called in the new root, so that a link in a target is the sandbox's own.
func (t *tree) attach(grafts []graft) error {
	for _, g := range grafts {
		if err := t.ensurePoint(g); err != nil {
			return fmt.Errorf(wire.BadMount+"%s: %w", g.target, err)
		}
		if err := unix.MoveMount(g.fd, "", unix.AT_FDCWD, g.target, unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_SYMLINKS); err != nil {
			return fmt.Errorf(wire.BadMount+"%s: %w", g.target, err)
		}
		_ = unix.Close(g.fd)
	}
	return nil
}
