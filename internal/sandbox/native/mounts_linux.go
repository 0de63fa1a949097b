package native

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/sandbox/native/wire"
)

// stageMounts puts mounts in PID 1's terms.
func stageMounts(mounts []sandbox.Mount) ([]wire.Mount, error) {
	var list []wire.Mount
	for _, m := range mounts {
		target := filepath.Clean(m.Target)
		if !filepath.IsAbs(m.Source) || !filepath.IsAbs(target) || target == "/" {
			return nil, fmt.Errorf(wire.BadMount+"%s: the source and the target must be absolute paths, and the target below /", m.Target)
		}
		source, err := filepath.EvalSymlinks(m.Source)
		if err != nil {
			return nil, fmt.Errorf(wire.BadMount+"%s: %w", target, err)
		}
		list = append(list, wire.Mount{Source: staged(source), Target: target})
	}
	slices.SortStableFunc(list, func(a, b wire.Mount) int { return strings.Compare(a.Target, b.Target) })
	return list, nil
}

// staged returns a host path that holds no link as the keeper sees it.
func staged(name string) string {
	if strings.HasPrefix(name+"/", wire.Stage+"/") {
		return wire.StageHost + name[len(wire.Stage):]
	}
	return name
}
