package oci

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const lockPoll = 50 * time.Millisecond

// A Name stands for a stored image until it is set again: a tag, say, or the key of a build.
type Name struct {
	Key    string `json:"key"`
	Label  string `json:"label"` // for people
	Digest string `json:"digest"`

	Source string            `json:"source,omitempty"` // how the image came
	Bases  map[string]string `json:"bases,omitempty"`  // by reference, the digests of what it was built from
}

// SetName makes a name stand for its image.
func (s *Store) SetName(name Name) error {
	data, err := json.Marshal(name)
	if err != nil {
		return err
	}
	return s.writeFile(s.keyPath(namesDir, name.Key), data)
}

// Lookup returns the digest that a key stands for, if the store has that image.
func (s *Store) Lookup(key string) (digest string, ok bool) {
	name, ok := s.Named(key)
	return name.Digest, ok
}

// Named is [Store.Lookup] for the whole name.
func (s *Store) Named(key string) (name Name, ok bool) {
	name, err := readName(s.keyPath(namesDir, key))
	if err == nil {
		_, err = s.Get(name.Digest)
	}
	return name, err == nil
}

// Names returns the names of stored images, in order of label.
func (s *Store) Names() ([]Name, error) {
	paths, err := s.files(namesDir)
	var names []Name
	for _, path := range paths {
		if name, err := readName(path); err == nil {
			if _, err := s.Get(name.Digest); err == nil {
				names = append(names, name)
			}
		}
	}
	slices.SortStableFunc(names, func(a, b Name) int { return strings.Compare(a.Label, b.Label) })
	return names, err
}

func readName(path string) (name Name, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return name, err
	}
	err = json.Unmarshal(data, &name)
	return name, err
}

// Lock waits until no other caller, in any process, holds a key.
func (s *Store) Lock(ctx context.Context, key string) (unlock func(), err error) {
	lock, err := s.lockFile(key)
	if err != nil {
		return nil, err
	}
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
		return nil, fmt.Errorf("waiting for %s: %w", key, err)
	}
	return func() { _ = lock.Close() }, nil
}

func (s *Store) lockFile(key string) (*flock.Flock, error) {
	return flock.New(s.keyPath(locksDir, key)), os.MkdirAll(filepath.Join(s.Dir, locksDir), 0o755)
}

func (s *Store) keyPath(folder, key string) string {
	sum := sha256.Sum256([]byte(key))
	return filepath.Join(s.Dir, folder, hex.EncodeToString(sum[:]))
}
