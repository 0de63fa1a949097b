package pid1

import (
	"errors"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/trialbox/trialbox/internal/sandbox/files"
)

// removals holds, by path, the open parent of each directory that a put has emptied. Such a directory goes only
// if the put does not bring it back, because before Linux 6.6 one that came with the image cannot be made again.
type removals map[string]int

// begin removes what is at a path or, if that is a directory, makes it as good as new.
func (r removals) begin(full string) error {
	if full == "/" {
		return unix.EBUSY
	}
	parent, err := openDir(path.Dir(full))
	if isGone(err) {
		return nil
	} else if err != nil {
		return err
	}
	r[full] = parent
	if err := renew(parent, path.Base(full)); !isGone(err) {
		return err
	}
	defer r.cancel(full)
	return remove(parent, path.Base(full))
}

func (r removals) cancel(full string) {
	if parent, ok := r[full]; ok {
		_ = unix.Close(parent)
		delete(r, full)
	}
}

// finish removes the directories that are still empty, the deepest first.
func (r removals) finish() error {
	for _, full := range slices.Backward(slices.Sorted(maps.Keys(r))) {
		err := unix.Unlinkat(r[full], path.Base(full), unix.AT_REMOVEDIR)
		if err != nil && !isGone(err) && !errors.Is(err, unix.ENOTEMPTY) {
			return pathError(full, err)
		}
	}
	return nil
}

func (r removals) close() {
	for full := range r {
		r.cancel(full)
	}
}

// renew empties a directory, and gives it the owner and mode of a new one.
func renew(parent int, name string) error {
	fd, err := unix.Openat(parent, name, unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	dir := os.NewFile(uintptr(fd), name)
	defer dir.Close()
	children, err := dir.Readdirnames(-1)
	if err != nil {
		return err
	}
	for _, child := range children {
		if err := remove(fd, child); err != nil {
			return err
		}
	}
	return setOwnerAndMode(dir, files.File{Mode: 0o755})
}

func remove(parent int, name string) error {
	if name == "/" {
		return unix.EBUSY
	}
	if err := unix.Unlinkat(parent, name, 0); err == nil || errors.Is(err, unix.ENOENT) {
		return nil
	}
	// The path is not wanted in the error, since it is not the sandbox's.
	return errors.Unwrap(os.RemoveAll("/proc/self/fd/" + strconv.Itoa(parent) + "/" + name))
}
