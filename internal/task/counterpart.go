package task

// A Counterpart answers when the agent speaks instead of calling a tool.
type Counterpart struct {
	Script []string `json:"script" form:"list" jsonschema:"The replies, in order. What the agent says after the last is its answer."`
}
