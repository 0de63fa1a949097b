package analysis

// A Gate is a condition that a run was asked to meet.
type Gate struct{}
