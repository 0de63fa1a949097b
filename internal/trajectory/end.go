package trajectory

// An End is the last event: why the agent ended, or the fault that ended it.
type End struct {
	Stop   Stop   `json:"stop,omitempty"`
	Fault  Fault  `json:"fault,omitempty"`
	Detail string `json:"detail,omitempty"`
}

// A Stop is why an agent ended. It says nothing of how well it did.
type Stop string

// The stops. There is none after a provider or sandbox fault.
const (
	Finished      Stop = "finished"
	StepLimit     Stop = "step_limit"
	TimeLimit     Stop = "time_limit"
	TokenLimit    Stop = "token_limit"
	CostLimit     Stop = "cost_limit"
	ContextLimit  Stop = "context_limit"
	Loop          Stop = "loop"
	InvalidFormat Stop = "invalid_format"
	InvalidAction Stop = "invalid_action"
	Crashed       Stop = "crashed"
	Cancelled     Stop = "cancelled" // never scored
)

// A Fault names the owner of a failure that is not the agent's.
type Fault string

// The owners of faults.
const (
	ProviderFault Fault = "provider"
	SandboxFault  Fault = "sandbox"
	GraderFault   Fault = "grader"
)
