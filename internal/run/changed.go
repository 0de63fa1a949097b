package run

import (
	"maps"
	"slices"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/task"
)

// Inputs are the tasks and agents of a run.
type Inputs struct {
	Tasks  []task.Task
	Agents []task.Agent
}

// ChangesSince names the earlier inputs that are different now, and those that are not among these.
// Results from before and after a change measure different things, and must not be mixed.
func (in Inputs) ChangesSince(earlier Inputs) (changed, gone []string) {
	was, now := earlier.digests(), in.digests()
	for _, name := range slices.Sorted(maps.Keys(was)) {
		if digest, ok := now[name]; !ok {
			gone = append(gone, name)
		} else if digest != was[name] {
			changed = append(changed, name)
		}
	}
	return changed, gone
}

func (in Inputs) digests() map[string]blob.Digest {
	digests := make(map[string]blob.Digest, len(in.Tasks)+len(in.Agents))
	for _, t := range in.Tasks {
		digests["task "+t.String()] = t.Digest()
	}
	for _, a := range in.Agents {
		digests["agent "+a.Name] = a.Digest()
	}
	return digests
}
