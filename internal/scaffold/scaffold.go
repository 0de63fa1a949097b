// Package scaffold writes suites to start from: a copy of a shipped task, or one that points at a support team's own files.
package scaffold

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// Files are contents by a path with slashes.
type Files map[string][]byte

// Add adds the file, or all in the folder, that a name has in a file system.
func (f Files) Add(fsys fs.FS, name string) error {
	return fs.WalkDir(fsys, name, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			f[name], err = fs.ReadFile(fsys, name)
		}
		return err
	})
}

// Write writes the files below a folder or, if any exists already, none.
func (f Files) Write(dir string) error {
	names := slices.Sorted(maps.Keys(f))
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return fmt.Errorf("%s exists already; name another folder", filepath.Join(dir, name))
		}
	}
	for _, name := range names {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, f[name], 0o666); err != nil {
			return err
		}
	}
	return nil
}
