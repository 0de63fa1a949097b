package analysis

// A GateKind is a condition that a run can be asked to meet.
type GateKind string

// The kinds of gate, in the order in which they are applied.
const (
	MinPassRate  GateKind = "min-pass-rate"
	MustPass     GateKind = "must-pass"
	NoRegression GateKind = "no-regression"
)

// A GateStatus is how a gate came out.
type GateStatus string

// The statuses of a gate.
const (
	GatePassed       GateStatus = "passed"
	GateFailed       GateStatus = "failed"
	GateInconclusive GateStatus = "inconclusive"
)

// A Gate is how one agent fared against one condition.
type Gate struct {
	Kind   GateKind   `json:"gate"`
	Agent  string     `json:"agent"`
	Status GateStatus `json:"status"`
	Blocks bool       `json:"blocks"` // it failed, or is inconclusive in strict mode
	Reason string     `json:"reason"` // one sentence, which does not name the agent
	Notes  []string   `json:"notes"`  // further sentences: what it leaves out, and what it would catch
}
