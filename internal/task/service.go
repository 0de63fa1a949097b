package task

import "github.com/trialbox/trialbox/internal/blob"

// A Service is a stateful part of a trial's world. Package service starts it from its kind and data.
type Service struct {
	Name string      `json:"name"` // its key in the state, and the start of its tools' names
	Kind string      `json:"kind"`
	Data blob.Digest `json:"data"` // its settings and seed, as the kind's own JSON
}
