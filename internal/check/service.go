package check

import (
	"fmt"
	"strings"

	"github.com/trialbox/trialbox/internal/task"
)

// ServiceOf returns the task's service of a kind: the one with the name or, if the name is empty, the only one.
func ServiceOf(spec *task.Task, kind, name string) (task.Service, error) {
	var names []string
	var last task.Service
	for _, s := range spec.Services {
		if s.Kind != kind {
			continue
		}
		if s.Name == name {
			return s, nil
		}
		names, last = append(names, s.Name), s
	}
	switch {
	case len(names) == 0:
		return task.Service{}, fmt.Errorf("the %s check needs a %[1]s service; add one under services", kind)
	case name == "" && len(names) == 1:
		return last, nil
	}
	return task.Service{}, fmt.Errorf("the %s check must name a %[1]s service; set service to one of %s", kind, strings.Join(names, ", "))
}
