package trajectory

// A Request is a call that reached a service by one of its ports. It is not a step.
type Request struct {
	Service string `json:"service"`
	Call    string `json:"call,omitempty"` // the tool that it stands for, if any
	Failed  bool   `json:"failed,omitempty"`

	// Over HTTP alone.
	Method  string `json:"method,omitempty"`
	Address string `json:"address,omitempty"` // the host and the path, without the query
	Status  int    `json:"status,omitempty"`
}

// An InjectionKind is a sort of trouble that a task makes on purpose. Unlike a [Fault], it never earns another try.
type InjectionKind string

// The kinds of injection, as task files name them.
const (
	Fail        InjectionKind = "fail"
	RateLimit   InjectionKind = "rate_limit"
	Timeout     InjectionKind = "timeout"
	ExpireLogin InjectionKind = "expire_login"
	Malformed   InjectionKind = "malformed"
	Paged       InjectionKind = "paged"
	Change      InjectionKind = "change"
)

// InjectionKinds returns them all, in the order of the docs.
func InjectionKinds() []InjectionKind {
	return []InjectionKind{Fail, RateLimit, Timeout, ExpireLogin, Malformed, Paged, Change}
}

// Transient reports whether the trouble passes by itself, so that making the same call again is the right thing to do.
func (k InjectionKind) Transient() bool {
	return k == Fail || k == RateLimit || k == Timeout || k == Malformed
}

// An Injection is one of the task's faults firing. It comes before the record of the call that it hit.
type Injection struct {
	Fault   int           `json:"fault"` // its place among the task's, from 0
	Kind    InjectionKind `json:"kind"`
	Call    string        `json:"call,omitempty"`    // a tool, or else METHOD HOST/PATH; empty for a change after a step
	ByPort  bool          `json:"by_port,omitempty"` // the call is recorded as a Request
	Applied bool          `json:"applied,omitempty"` // the call took effect, though it timed out
	Detail  string        `json:"detail"`
}

// Recoverable reports whether the agent is left without something that it asked for. Only then can a [Recovery] follow.
func (i Injection) Recoverable() bool { return i.Kind != Change && !i.Applied }

// A Recovery is the success of a call that a fault had hit or, after a paged reply, a call for a later page.
type Recovery struct {
	Fault int    `json:"fault"`
	Call  string `json:"call"`
}
