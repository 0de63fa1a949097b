package trial

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/task"
)

// within reports whether name is dir or below it.
func within(name, dir string) bool {
	rest, found := strings.CutPrefix(name, dir)
	return found && (rest == "" || rest[0] == '/' || dir == "/")
}

func inAny(roots []string, name string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return within(name, root) })
}

// outermost returns the paths that lie within no other, in order.
func outermost(paths []string) (roots []string) {
	slices.Sort(paths)
	for _, name := range paths {
		if !inAny(roots, name) {
			roots = append(roots, name)
		}
	}
	return roots
}

// from returns a path as it is read in a directory.
func from(dir, name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

// under places relative files in a directory.
func under(dir string, files task.Files) task.Files {
	placed := slices.Clone(files)
	for i := range placed {
		placed[i].Path = from(dir, placed[i].Path)
	}
	return placed
}

func removal(name string) task.File {
	return task.File{File: sandbox.File{Path: name, Removed: true}}
}

func folder(name string) task.File {
	return task.File{File: sandbox.File{Path: name, Mode: fs.ModeDir | 0o755}}
}
