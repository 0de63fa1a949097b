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
	var staged []wire.Mount
	for _, m := range mounts {
		target := filepath.Clean(m.Target)
		if !filepath.IsAbs(m.Source) || !filepath.IsAbs(target) || target == "/" {
			return nil, fmt.Errorf(wire.BadMount+"%s: the source and the target must be absolute paths, and the target below /", m.Target)
		}
		source, err := filepath.EvalSymlinks(m.Source)
		if err != nil {
			return nil, fmt.Errorf(wire.BadMount+"%s: %w", target, err)
		}
		if strings.HasPrefix(source+"/", wire.Stage+"/") {
			source = wire.StageHost + source[len(wire.Stage):]
		}
		staged = append(staged, wire.Mount{Source: source, Target: target})
	}
	slices.SortStableFunc(staged, func(a, b wire.Mount) int { return strings.Compare(a.Target, b.Target) })
	return staged, nil
}
