package keeper

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/trialbox/trialbox/internal/sandbox/native/wire"
)

// skeleton is the lowest layer of the root: everything but the host's programs.
const skeleton = wire.Stage + "/skeleton"

// A builder makes files and mounts, and does nothing after its first error.
type builder struct{ err error }

func (b *builder) do(step func() error) {
	if b.err == nil {
		b.err = step()
	}
}

func (b *builder) dir(name string, mode fs.FileMode) {
	b.do(func() error { return errors.Join(os.MkdirAll(name, 0o755), os.Chmod(name, mode)) })
}

func (b *builder) file(name, content string, mode fs.FileMode) {
	b.do(func() error { return os.WriteFile(name, []byte(content), mode) })
}

func (b *builder) link(name, target string) {
	b.do(func() error { return os.Symlink(target, name) })
}

func (b *builder) mount(source, point, kind string, flags uintptr, options string) {
	b.do(func() error {
		if err := unix.Mount(source, point, kind, flags, options); err != nil {
			return fmt.Errorf("mount on %s: %w", point, err)
		}
		return nil
	})
}

// seal makes a mount and all below it read-only.
func (b *builder) seal(point string) {
	b.do(func() error {
		attributes := &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}
		return os.NewSyscallError("mount_setattr", unix.MountSetattr(unix.AT_FDCWD, point, unix.AT_RECURSIVE, attributes))
	})
}

// buildImage fills the stage, which only the keeper and its children can see.
func buildImage(hide []string) (wire.Prepared, error) {
	unix.Umask(0o022)
	b := &builder{}
	b.mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, "")
	b.stage()
	b.dir(wire.StageDisk, 0o755)
	b.dir(wire.StageRoot, 0o755)
	b.dev()
	b.directories()
	b.etc()

	layers := []wire.Layer{{Point: "/", Lower: []string{skeleton}}}
	for _, dir := range []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32"} {
		if target, err := os.Readlink(dir); err == nil {
			b.link(skeleton+dir, target)
		} else if !errors.Is(err, fs.ErrNotExist) {
			b.dir(skeleton+dir, 0o755)
			layers = append(layers, b.programs(dir, hide))
		}
	}
	noXattr := unix.Setxattr(wire.Stage, "user.probe", nil, 0) != nil
	return wire.Prepared{Layers: layers, NoXattr: noXattr}, b.err
}

// stage covers a folder of the host's, and keeps what was there within reach of mounts.
func (b *builder) stage() {
	var covered int
	b.do(func() (err error) {
		covered, err = unix.OpenTree(unix.AT_FDCWD, wire.Stage, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
		return os.NewSyscallError("open_tree", err)
	})
	b.mount("tmpfs", wire.Stage, "tmpfs", 0, "mode=755")
	b.dir(wire.StageHost, 0o755)
	b.do(func() error {
		defer unix.Close(covered)
		return os.NewSyscallError("move_mount", unix.MoveMount(covered, "", unix.AT_FDCWD, wire.StageHost, unix.MOVE_MOUNT_F_EMPTY_PATH))
	})
}

func (b *builder) directories() {
	for dir := range strings.FieldsSeq(`boot dev etc home media mnt opt proc run srv workspace
		var/backups var/cache var/lib var/local var/log var/mail var/opt var/spool`) {
		b.dir(skeleton+"/"+dir, 0o755)
	}
	b.dir(skeleton+"/root", 0o700)
	for _, dir := range []string{"/tmp", "/var/tmp", "/run/lock"} {
		b.dir(skeleton+dir, fs.ModeSticky|0o777)
	}
	b.link(skeleton+"/var/run", "/run")
	b.link(skeleton+"/var/lock", "/run/lock")
}

// dev is read-only, so that a sandbox cannot change the owners or modes of the host's devices.
func (b *builder) dev() {
	const dev = wire.StageDev + "/"
	b.dir(dev+"pts", 0o755)
	b.dir(dev+"shm", 0o755)
	b.mount(dev, dev, "", unix.MS_BIND, "")
	for _, name := range []string{"full", "null", "random", "tty", "urandom", "zero"} {
		b.file(dev+name, "", 0o644)
		b.mount("/dev/"+name, dev+name, "", unix.MS_BIND, "")
	}
	for name, target := range map[string]string{
		"fd": "/proc/self/fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2", "ptmx": "pts/ptmx",
	} {
		b.link(dev+name, target)
	}
	b.seal(dev)
}

// programs returns the layer that shows one of the host's directories, less what is to be hidden.
func (b *builder) programs(dir string, hide []string) wire.Layer {
	const tops = wire.Stage + "/top"
	top := tops + dir
	b.dir(top, 0o755)
	var hidden []string
	for _, name := range hide {
		if strings.HasPrefix(name, dir+"/") {
			hidden = append(hidden, name)
		}
	}
	if !canOverlay(top, dir) {
		b.mount(dir, top, "", unix.MS_BIND|unix.MS_REC, "")
		for _, name := range hidden {
			b.cover(tops + name)
		}
		b.seal(top)
		return wire.Layer{Point: dir, Lower: []string{top}, ReadOnly: true}
	}
	if dir == "/usr" {
		// Without root, the host's directories belong to no one in the sandbox. These become its own.
		for name := range strings.FieldsSeq("bin sbin lib include share src local local/bin local/sbin local/lib local/etc local/include local/share local/src") {
			if resolved, err := filepath.EvalSymlinks("/usr/" + name); err == nil && resolved == "/usr/"+name {
				b.dir(top+"/"+name, 0o755)
			}
		}
	}
	for _, name := range hidden {
		b.whiteout(tops, name)
	}
	return wire.Layer{Point: dir, Lower: []string{top, dir}}
}

// canOverlay is false for a directory with mounts below it, which a user namespace may not look behind.
func canOverlay(top, dir string) bool {
	return unix.Mount("overlay", wire.StageRoot, "overlay", 0, "userxattr,lowerdir="+top+":"+dir) == nil &&
		unix.Unmount(wire.StageRoot, 0) == nil
}

// whiteout marks a host path as absent in the layer at top.
func (b *builder) whiteout(top, name string) {
	b.do(func() error {
		if err := os.MkdirAll(top+filepath.Dir(name), 0o755); errors.Is(err, unix.ENOTDIR) {
			return nil // a parent is hidden
		} else if err != nil {
			return err
		}
		return errors.Join(os.RemoveAll(top+name), unix.Mknod(top+name, unix.S_IFCHR, 0))
	})
}

// cover mounts something empty over a path, if it exists.
func (b *builder) cover(name string) {
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		b.mount("tmpfs", name, "tmpfs", 0, "mode=755")
	} else if err == nil {
		b.mount("/dev/null", name, "", unix.MS_BIND, "")
	}
}
