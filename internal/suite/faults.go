package suite

import (
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/yamlfile"
)

// faultFields are what a file says of one fault.
type faultFields struct{}

// readFaults returns a task's faults, and the changes that they make to each service, by its name.
// The nodes are d.Faults; kinds has the kind of each of the task's services.
func (r *reader) readFaults(_ *draft, _ map[string]string) ([]task.Fault, map[string][]*yamlfile.Node) {
	return nil, nil
}
