package overlay

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Mount shows the lower folders, topmost first, at point. It makes upper, which keeps what is written,
// and a work folder beside it. All paths are absolute, and the working directory is left at the root.
//
// The options name each folder by a descriptor's number, since they must fit in one page,
// give commas and colons a meaning, and can be read by a sandbox's commands.
func Mount(point, upper string, lower []string) error {
	work := upper + ".work"
	if err := errors.Join(os.Mkdir(upper, 0o755), os.Mkdir(work, 0o755)); err != nil {
		return err
	}
	var names []string
	for _, dir := range append([]string{upper, work}, lower...) {
		fd, err := unix.Open(dir, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
		if err != nil {
			return &os.PathError{Op: "open", Path: dir, Err: err}
		}
		defer unix.Close(fd)
		names = append(names, strconv.Itoa(fd))
	}
	if err := os.Chdir("/proc/self/fd"); err != nil {
		return err
	}
	options := fmt.Sprintf("upperdir=%s,workdir=%s,lowerdir=%s,userxattr,index=off,volatile", names[0], names[1], strings.Join(names[2:], ":"))
	if err := unix.Mount("overlay", point, "overlay", 0, options); err != nil {
		return fmt.Errorf("mount an overlay: %w", err)
	}
	return os.Chdir("/")
}
