package oci

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

const usersKey = "users of the store"

// Hold keeps [Store.Prune] out, in every process, until release is called or the process ends.
func (s *Store) Hold(ctx context.Context) (release func(), err error) {
	lock, err := s.lockFile(usersKey)
	if err != nil {
		return nil, err
	}
	if _, err := lock.TryRLockContext(ctx, lockPoll); err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}

// Prune deletes all but the names to keep and their images, and returns the bytes that this frees.
// It first has pruneDerived delete what was made from all but the kept digests. It refuses while the store is held.
func (s *Store) Prune(keep func(Name) bool, pruneDerived func(kept []string) error) (freed int64, err error) {
	lock, err := s.lockFile(usersKey)
	if err != nil {
		return 0, err
	}
	defer lock.Close()
	if alone, err := lock.TryLock(); err != nil {
		return 0, err
	} else if !alone {
		return 0, errors.New("another trialbox is using the images; prune when it has ended")
	}
	names, err := s.Names()
	if err != nil {
		return 0, err
	}
	names = slices.DeleteFunc(names, func(name Name) bool { return !keep(name) })
	live, err := s.filesOf(names)
	if err != nil {
		return 0, err
	}
	var kept []string
	for _, name := range names {
		kept = append(kept, name.Digest)
	}
	if err := pruneDerived(kept); err != nil {
		return 0, err
	}
	// In this order, an interruption leaves nothing that names what is gone.
	for _, folder := range []string{namesDir, manifestsDir, diffIDsDir, blobsDir, partialDir} {
		size, err := s.sweep(folder, live)
		if freed += size; err != nil {
			return freed, err
		}
	}
	return freed, nil
}

func (s *Store) filesOf(names []Name) (map[string]bool, error) {
	live := map[string]bool{}
	for _, name := range names {
		digest, err := v1.NewHash(name.Digest)
		if err != nil {
			return nil, err
		}
		image, err := s.read(digest)
		if err != nil {
			return nil, err
		}
		live[s.keyPath(namesDir, name.Key)], live[s.path(manifestsDir, digest)] = true, true
		live[s.path(blobsDir, image.manifest.Config.Digest)] = true
		for _, layer := range image.layers {
			live[layer.path], live[s.path(diffIDsDir, layer.descriptor.Digest)] = true, true
		}
	}
	return live, nil
}

func (s *Store) sweep(folder string, live map[string]bool) (freed int64, err error) {
	paths, err := s.files(folder)
	for _, path := range paths {
		if live[path] {
			continue
		}
		info, err := os.Lstat(path)
		if err == nil {
			err = os.Remove(path)
		}
		if err != nil {
			return freed, err
		}
		freed += info.Size()
	}
	return freed, err
}

func (s *Store) files(folder string) (paths []string, err error) {
	entries, err := os.ReadDir(filepath.Join(s.Dir, folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		paths = append(paths, filepath.Join(s.Dir, folder, entry.Name()))
	}
	return paths, err
}
