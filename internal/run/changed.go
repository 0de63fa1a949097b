package run

import (
	"fmt"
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

// ChangesSince lists, in words, the earlier inputs that are no longer as they were.
// Results from before and after any such change measure different things, and must not be mixed.
func (in Inputs) ChangesSince(earlier Inputs) []string {
	was, now := earlier.digests(), in.digests()
	var changes []string
	for _, name := range slices.Sorted(maps.Keys(was)) {
		if digest, ok := now[name]; !ok {
			changes = append(changes, name+" is gone")
		} else if digest != was[name] {
			changes = append(changes, name+" has changed")
		}
	}
	return changes
}

func (in Inputs) digests() map[string]blob.Digest {
	digests := make(map[string]blob.Digest, len(in.Tasks)+len(in.Agents))
	for _, t := range in.Tasks {
		digests[fmt.Sprintf("task %s/%s", t.Suite, t.ID)] = t.Digest()
	}
	for _, a := range in.Agents {
		digests["agent "+a.Name] = a.Digest()
	}
	return digests
}
