package task

import (
	"cmp"
	"maps"
	"slices"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/sandbox"
)

// A File is a file whose content, if it is a regular one, is a blob.
type File struct {
	sandbox.File

	Digest blob.Digest `json:"digest,omitempty"`
}

// Files lists parents before their children. Paths are slash-separated.
type Files []File

// A ChangeKind says what happened to a file.
type ChangeKind string

// What can happen to a file.
const (
	Added    ChangeKind = "added"
	Modified ChangeKind = "modified"
	Deleted  ChangeKind = "deleted"
)

// A Change is a regular file or link that differs between two listings.
type Change struct {
	Path   string     `json:"path"`
	Kind   ChangeKind `json:"kind"`
	Before *File      `json:"before,omitempty"` // nil if added
	After  *File      `json:"after,omitempty"`  // nil if deleted
}

// Diff returns what differs in content, link target or mode, in path order. Directories do not count.
// In listings of what differs from an image, a removal is a deletion, and a file that replaced the image's is added.
func Diff(before, after Files) []Change {
	old, removed := make(map[string]*File, len(before)), map[string]*File{}
	for i, file := range after {
		if file.Removed {
			removed[file.Path] = &after[i]
		}
	}
	for i, file := range before {
		if file.Removed {
			delete(removed, file.Path)
		} else if !file.Mode.IsDir() {
			old[file.Path] = &before[i]
		}
	}
	var changes []Change
	for i, file := range after {
		if file.Removed {
			continue
		}
		if delete(removed, file.Path); file.Mode.IsDir() {
			continue
		}
		switch was := old[file.Path]; {
		case was == nil:
			changes = append(changes, Change{Path: file.Path, Kind: Added, After: &after[i]})
		case was.Digest != file.Digest || was.Link != file.Link || was.Mode != file.Mode:
			changes = append(changes, Change{Path: file.Path, Kind: Modified, Before: was, After: &after[i]})
		}
		delete(old, file.Path)
	}
	maps.Copy(removed, old)
	for path, was := range removed {
		changes = append(changes, Change{Path: path, Kind: Deleted, Before: was})
	}
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Compare(a.Path, b.Path) })
	return changes
}
