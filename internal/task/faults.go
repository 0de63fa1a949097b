package task

import "github.com/trialbox/trialbox/internal/trajectory"

// A Fault is trouble that a task puts in the agent's way on purpose.
type Fault struct {
	Kind trajectory.InjectionKind `json:"kind"`

	On        string  `json:"on,omitempty"`         // a service, a tool or METHOD HOST/PATH, with * for any text
	After     int     `json:"after,omitempty"`      // how many of those calls go by first
	AfterStep int     `json:"after_step,omitempty"` // in place of On, for a change
	Chance    float64 `json:"chance,omitempty"`     // that a call which is due is hit; 0 means always

	Times    int             `json:"times,omitempty"`     // how many calls a transient kind hits
	Applied  bool            `json:"applied,omitempty"`   // a call that times out takes effect
	Until    string          `json:"until,omitempty"`     // the calls that renew a login, written like On; empty for the supplied ones
	PageSize int             `json:"page_size,omitempty"` // in items or lines
	Changes  []ServiceChange `json:"changes,omitempty"`   // in order of service
	Message  string          `json:"message,omitempty"`   // in place of the kind's own
}

// A ServiceChange is one of those that a service was loaded with.
type ServiceChange struct {
	Service string `json:"service"`
	Index   int    `json:"index"`
}
