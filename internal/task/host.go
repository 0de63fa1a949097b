package task

// Host holds commands that run on the user's own machine for each trial,
// for an agent whose state is in a database or service of its own.
type Host struct {
	Setup    string `json:"setup,omitempty" jsonschema:"Shell run before the agent. Each NAME=value line that it prints becomes a variable for the agent and the other two commands."`
	State    string `json:"state,omitempty" jsonschema:"Shell that prints the state as JSON. It runs before and after the agent, for checks to read as initial_state and state."`
	Teardown string `json:"teardown,omitempty" jsonschema:"Shell run last, even after a failure or Ctrl-C."`
	Separate bool   `json:"separate,omitempty" jsonschema:"Each trial's state is its own, so trials may run at once. Otherwise they run one at a time."`
}
