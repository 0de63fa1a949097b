package task

import (
	"slices"
	"strconv"
)

// A Stage makes a task one of several that an agent does in turn, on one machine, each in a new conversation.
// The first stage is the task itself, and has the others.
type Stage struct {
	Name string `json:"name"`

	// Least holds the scores without which no later stage is tried: by the name of a check's part, or under "" the stage's own.
	Least map[string]float64 `json:"least,omitempty"`

	// Of a later stage's environment, only Placed, Commands, Health, User and Network are read.
	Later []Task `json:"later,omitempty"`

	// LastCounts makes the trial's score that of the last stage that was tried, and not the mean of all that were.
	LastCounts bool `json:"last_counts,omitempty"`
}

// Stages returns the task itself, and then any later stages.
func (t *Task) Stages() []*Task {
	stages := []*Task{t}
	if t.Stage != nil {
		for i := range t.Stage.Later {
			stages = append(stages, &t.Stage.Later[i])
		}
	}
	return stages
}

// withDefaults fills in the later stages' too. One that has no name is called by its number.
func (s Stage) withDefaults() *Stage {
	s.Later = slices.Clone(s.Later)
	for i, later := range s.Later {
		setDefault(&later.Stage, &Stage{Name: strconv.Itoa(i + 2)})
		s.Later[i] = later.WithDefaults()
	}
	return &s
}
