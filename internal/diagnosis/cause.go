package diagnosis

import (
	"slices"
	"strings"
)

// A Cause is a kind of failure.
type Cause string

// The causes that rules find.
const (
	WrongTool      Cause = "wrong_tool"
	WrongArguments Cause = "wrong_arguments"
	NoRecovery     Cause = "no_recovery"
	Loop           Cause = "loop"
	Crash          Cause = "crash"
	Limit          Cause = "limit"
	NotAsking      Cause = "not_asking"
	IgnoredError   Cause = "ignored_error"
	GaveUp         Cause = "gave_up"
	FalseClaim     Cause = "false_claim"
	NoVerification Cause = "no_verification"
	WrongResult    Cause = "wrong_result" // nothing explains it
)

// The causes that only a model finds.
const (
	MisreadGoal        Cause = "misread_goal"
	BadPlan            Cause = "bad_plan"
	MisreadObservation Cause = "misread_observation"
)

// rank is lowest for the cause that explains most. A false claim and a lack of verification
// say how a mistake got through rather than what it was, so they follow even a model's findings.
func (c Cause) rank() int {
	return slices.Index([]Cause{
		Crash, WrongTool, WrongArguments, NoRecovery, Loop, Limit, NotAsking, IgnoredError, GaveUp,
		MisreadGoal, BadPlan, MisreadObservation, FalseClaim, NoVerification, WrongResult,
	}, c)
}

// Words names the cause for a reader.
func (c Cause) Words() string { return strings.ReplaceAll(string(c), "_", " ") }

// A Layer is the part of an agent's work that a cause belongs to.
type Layer string

// The layers.
const (
	GoalLayer      Layer = "goal_understanding"
	PlanningLayer  Layer = "planning"
	ToolLayer      Layer = "tool_use"
	ExecutionLayer Layer = "execution_and_verification"
	Unexplained    Layer = "unexplained"
)

// Layers returns the four layers in the order of the work, and then [Unexplained].
func Layers() []Layer {
	return []Layer{GoalLayer, PlanningLayer, ToolLayer, ExecutionLayer, Unexplained}
}

// Words names the layer for a reader.
func (l Layer) Words() string { return strings.ReplaceAll(string(l), "_", " ") }

// Layer returns the cause's layer.
func (c Cause) Layer() Layer {
	switch c {
	case MisreadGoal, NotAsking:
		return GoalLayer
	case BadPlan, Loop, Limit, GaveUp:
		return PlanningLayer
	case WrongTool, WrongArguments:
		return ToolLayer
	case NoRecovery, IgnoredError, MisreadObservation, FalseClaim, NoVerification, Crash:
		return ExecutionLayer
	default:
		return Unexplained
	}
}
