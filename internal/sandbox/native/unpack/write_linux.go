package unpack

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// write puts an entry in place of what is at name, but merges a folder into a folder. Extended attributes are left out.
func write(name string, header *tar.Header, content io.Reader) (err error) {
	if header.Typeflag == tar.TypeDir && isDir(name) {
		return setAttributes(name, header)
	}
	if err := os.RemoveAll(name); err != nil {
		return err
	}
	switch header.Typeflag {
	case tar.TypeDir:
		err = unix.Mkdir(name, 0o700)
	case tar.TypeReg, tar.TypeCont, tar.TypeGNUSparse:
		err = writeContent(name, content)
	case tar.TypeSymlink:
		err = unix.Symlink(header.Linkname, name)
	case tar.TypeFifo:
		err = unix.Mkfifo(name, 0o600)
	case tar.TypeLink:
		return link(name, header.Linkname)
	case tar.TypeChar, tar.TypeBlock:
		return nil
	default:
		return fmt.Errorf("its type, %q, is unknown", header.Typeflag)
	}
	if err != nil {
		return err
	}
	return setAttributes(name, header)
}

func writeContent(name string, content io.Reader) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

func link(name, target string) error {
	existing, err := rooted(target)
	if err == nil {
		err = unix.Link(existing, name)
	}
	if err != nil {
		return fmt.Errorf("link to %.200q: %w", target, err)
	}
	return nil
}

// setAttributes sets the owner first, because that clears the setuid bit.
func setAttributes(name string, header *tar.Header) error {
	mode := uint32(header.Mode & 0o7777)
	if err := unix.Lchown(name, nearestID(header.Uid), nearestID(header.Gid)); errors.Is(err, unix.EINVAL) {
		mode &^= unix.S_ISUID | unix.S_ISGID // there is no such id here, so it stays root's
	} else if err != nil {
		return err
	}
	if header.Typeflag != tar.TypeSymlink {
		if err := unix.Chmod(name, mode); err != nil {
			return err
		}
	}
	return setTime(name, header.ModTime)
}

// nearestID gives to nobody what belongs to an id that no sandbox has.
func nearestID(id int) int {
	const nobody, last = 65534, 65535
	if id < 0 || id > last {
		return nobody
	}
	return id
}

func setTime(name string, modified time.Time) error {
	at, err := unix.TimeToTimespec(modified)
	if err != nil {
		return err
	}
	return unix.UtimesNanoAt(unix.AT_FDCWD, name, []unix.Timespec{at, at}, unix.AT_SYMLINK_NOFOLLOW)
}
