package check

import (
	"path"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/sandbox"
)

// LeadsTo reports whether a link could pass a file in one of the places off as the agent's work, by itself or
// as the first step of a longer path. The link's path and the places are clean and absolute.
// The root, /proc and /dev lead everywhere, and so does a ".." after a name, as that name may be a link too.
func LeadsTo(link sandbox.File, places ...string) bool {
	if link.Link == "" {
		return false
	}
	descent := link.Link
	for strings.HasPrefix(descent, "../") {
		descent = descent[len("../"):]
	}
	if descent != ".." && slices.Contains(strings.Split(descent, "/"), "..") {
		return true
	}
	target := TargetOf(link)
	if target == "/" || target == "/dev/null" {
		return target == "/"
	}
	return slices.ContainsFunc(append([]string{"/proc", "/dev"}, places...), func(place string) bool {
		return strings.HasPrefix(target+"/", place+"/") || strings.HasPrefix(place, target+"/")
	})
}

// TargetOf returns the absolute path that a link names.
func TargetOf(link sandbox.File) string {
	if path.IsAbs(link.Link) {
		return path.Clean(link.Link)
	}
	return path.Join(path.Dir(link.Path), link.Link)
}
