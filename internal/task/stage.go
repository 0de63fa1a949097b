package task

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
