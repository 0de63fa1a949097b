package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"

	"golang.org/x/sys/unix"

	"github.com/trialbox/trialbox/internal/sandbox/docker/link"
	"github.com/trialbox/trialbox/internal/sandbox/files"
)

// put writes the files that arrive on conn. It goes by paths, since it has no right that a command lacks.
func (m *machine) put(conn *link.Conn) error {
	defer m.useDisk()()
	receive := func() (message link.Message, err error) {
		defer m.leaveDisk()()
		err = conn.Receive(&message)
		return message, err
	}
	var directories []files.File
	for {
		first, err := receive()
		if err != nil {
			return err
		} else if first.Done {
			break
		}
		file := first.File
		file.Path = path.Join("/", file.Path)
		if err := putFile(file, link.Join(first, receive)); err != nil {
			return pathError(file.Path, err)
		}
		if file.Mode.IsDir() && !file.Removed {
			directories = append(directories, file)
		}
	}
	for _, dir := range directories { // filling them changed their times
		if info, err := os.Lstat(dir.Path); err == nil && info.IsDir() {
			_ = setTime(dir)
		}
	}
	return nil
}

func putFile(file files.File, content io.Reader) error {
	if file.Removed {
		return remove(file.Path)
	}
	if err := makeParents(path.Dir(file.Path)); err != nil {
		return err
	}
	var err error
	switch file.Mode.Type() {
	case fs.ModeDir:
		err = ensureDir(file.Path)
	case fs.ModeSymlink:
		if err = remove(file.Path); err == nil {
			err = os.Symlink(file.Link, file.Path)
		}
	case 0:
		err = putContent(file.Path, content)
	default:
		err = errors.New("not a regular file, a directory or a symbolic link")
	}
	if err == nil { // the owner first, since changing it clears the setuid bit
		err = os.Lchown(file.Path, file.UID, file.GID)
	}
	if err == nil && file.Mode.Type() != fs.ModeSymlink {
		err = os.Chmod(file.Path, file.Mode)
	}
	if err != nil {
		return err
	}
	return setTime(file)
}

func putContent(name string, content io.Reader) error {
	flags := os.O_CREATE | os.O_EXCL
	if err := remove(name); errors.Is(err, unix.EBUSY) { // the engine mounts /etc/hosts and the like
		flags = os.O_TRUNC | unix.O_NOFOLLOW
	} else if err != nil {
		return err
	}
	out, err := os.OpenFile(name, os.O_WRONLY|flags, 0o600)
	if err != nil {
		return err
	}
	defer out.Close()
	if _, err = io.Copy(out, content); err != nil {
		_ = os.Remove(name) // no part of a file passes for the whole
	}
	return err
}

// makeParents makes a directory and its parents in place of whatever leads to none.
func makeParents(name string) error {
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return nil
	}
	if err := makeParents(path.Dir(name)); err != nil {
		return err
	}
	return ensureDir(name)
}

func ensureDir(name string) error {
	if info, err := os.Lstat(name); err == nil && info.IsDir() {
		return nil
	}
	_ = unix.Unlink(name)
	if err := os.Mkdir(name, 0o755); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

func remove(name string) error {
	if name == "/" {
		return unix.EBUSY
	}
	if _, err := os.Lstat(name); isGone(err) {
		return nil
	}
	return os.RemoveAll(name)
}

func setTime(file files.File) error {
	if file.ModTime.IsZero() {
		return nil
	}
	modified, err := unix.TimeToTimespec(file.ModTime)
	if err != nil {
		return err
	}
	return unix.UtimesNanoAt(unix.AT_FDCWD, file.Path, []unix.Timespec{modified, modified}, unix.AT_SYMLINK_NOFOLLOW)
}

// isGone reports whether an error means that a path leads nowhere.
func isGone(err error) bool {
	return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP)
}

func pathError(name string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("%.200q: %w", name, err)
}
