package task

import (
	"encoding/json"
	"slices"
)

// The entries of a [Policy] that are no host.
const (
	NoNetwork   = "none"
	OpenNetwork = "open"
)

// A Policy lists the hosts that a sandbox may reach, or is [NoNetwork], or has [OpenNetwork].
type Policy []string

// Closed reports whether the policy lets nothing out.
func (p Policy) Closed() bool { return len(p) == 0 || slices.Equal(p, Policy{NoNetwork}) }

// A Network says what a sandbox may reach in each part of a trial.
type Network struct {
	Default Policy `json:"default,omitempty" form:"text,list" jsonschema:"none, open, or a list of hosts, for each part that has no policy of its own."`
	Setup   Policy `json:"setup,omitempty" jsonschema:"The same, until the agent starts."`
	Agent   Policy `json:"agent,omitempty" jsonschema:"The same, while it acts."`
	Grading Policy `json:"grading,omitempty" jsonschema:"The same, for checks that run programs."`
}

// Closed reports whether nothing is ever let out.
func (n Network) Closed() bool {
	return n.Default.Closed() && n.Setup.Closed() && n.Agent.Closed() && n.Grading.Closed()
}

// networkFields is a [Network] without its methods.
type networkFields Network

// MarshalJSON writes a closed network as a word, on which the digests of stored tasks depend.
func (n Network) MarshalJSON() ([]byte, error) {
	if n.Closed() {
		return json.Marshal(NoNetwork)
	}
	return json.Marshal(networkFields(n))
}

// UnmarshalJSON implements [json.Unmarshaler].
func (n *Network) UnmarshalJSON(data []byte) error {
	if *n = (Network{}); string(data) == `"`+NoNetwork+`"` {
		return nil
	}
	return json.Unmarshal(data, (*networkFields)(n))
}
