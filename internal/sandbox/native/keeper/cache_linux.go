package keeper

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/trialbox/trialbox/internal/sandbox/native/unpack"
	"github.com/trialbox/trialbox/internal/sandbox/native/wire"
)

// A scratch is this keeper's folder in the cache, for all that is unfinished or short-lived. It is made
// when first needed, and locked for as long as the keeper lives, so that others can tell when to sweep it.
type scratch struct {
	mu  sync.Mutex
	dir *os.File
}

// newDir makes an empty folder, which the caller removes.
func (s *scratch) newDir(cache string) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dir == nil {
		var err error
		if s.dir, err = claim(filepath.Join(cache, "scratch")); err != nil {
			return "", err
		}
	}
	return os.MkdirTemp(s.dir.Name(), "")
}

func (s *scratch) remove() {
	if s.dir != nil {
		_ = os.RemoveAll(s.dir.Name())
	}
}

// claim removes the folders of dead keepers from parent, and makes a locked one.
func claim(parent string) (*os.File, error) {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return nil, err
	}
	turn, err := lock(parent, unix.LOCK_EX) // or a folder could be swept before it is locked
	if err != nil {
		return nil, err
	}
	defer turn.Close()
	others, _ := turn.Readdirnames(-1)
	for _, name := range others {
		if dead, err := lock(filepath.Join(parent, name), unix.LOCK_EX|unix.LOCK_NB); err == nil {
			_ = os.RemoveAll(dead.Name())
			_ = dead.Close()
		}
	}
	name, err := os.MkdirTemp(parent, "")
	if err != nil {
		return nil, err
	}
	return lock(name, unix.LOCK_EX)
}

func lock(name string, how int) (*os.File, error) {
	dir, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(dir.Fd()), how); err != nil {
		return nil, errors.Join(os.NewSyscallError("flock", err), dir.Close())
	}
	return dir, nil
}

// unpack makes a layer's folder appear whole, or not at all.
func (k *keeper) unpack(ctx context.Context, job wire.Job, archive *os.File) error {
	dir, err := k.scratch.newDir(job.Cache)
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	layer := filepath.Join(dir, "layer")
	if err := unpack.Run(ctx, archive, job.Unpack.DiffID, layer, job.Unpack.Lower); err != nil {
		return err
	}
	if err := unix.Syncfs(int(k.scratch.dir.Fd())); err != nil {
		return os.NewSyscallError("syncfs", err)
	}
	if err := os.Rename(layer, job.Unpack.Dir); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil // the keeper of a killed harness finished it
}

// discard moves each path away first, so that no part of a layer is left to pass for the whole.
func (k *keeper) discard(job wire.Job) error {
	dir, err := k.scratch.newDir(job.Cache)
	if err != nil {
		return err
	}
	for _, name := range job.Discard {
		err = errors.Join(err, os.Rename(name, filepath.Join(dir, filepath.Base(name))))
	}
	return errors.Join(err, os.RemoveAll(dir))
}
