package native

import (
	"context"
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

const lockSuffix = ".lock"

// A lock is held among processes until it is closed, or its own ends.
type lock struct{ file *os.File }

func tryLock(name string, how int) (*lock, error) {
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(descriptor(file), how|unix.LOCK_NB); err != nil {
		_ = file.Close()
		return nil, &os.PathError{Op: "lock", Path: name, Err: err}
	}
	return &lock{file}, nil
}

func waitForLock(ctx context.Context, name string, how int) (*lock, error) {
	for {
		if l, err := tryLock(name, how); !errors.Is(err, unix.EWOULDBLOCK) {
			return l, err
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// Close unlocks first, since a child that is being started holds a copy of the descriptor. It does nothing to nil.
func (l *lock) Close() error {
	if l == nil {
		return nil
	}
	if raw, err := l.file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = unix.Flock(int(fd), unix.LOCK_UN) })
	}
	return l.file.Close()
}
