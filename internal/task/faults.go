package task

// A Fault is trouble that a task puts in the agent's way on purpose.
type Fault struct{}
