package task

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/sandbox/proxy"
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

// Parse returns the policy as a proxy takes it, or all of its mistakes.
func (p Policy) Parse() (parsed proxy.Policy, _ error) {
	if p.Closed() {
		return parsed, nil
	}
	var errs []error
	for _, entry := range p {
		switch word := strings.ToLower(strings.TrimSpace(entry)); {
		case entry == OpenNetwork:
			parsed.Open = true
		case entry == NoNetwork:
			errs = append(errs, errors.New("none cannot stand beside hosts; remove it, or them"))
		case slices.Contains([]string{NoNetwork, OpenNetwork, "host", "bridge", "public", "all", "true", "false", "on", "off"}, word):
			errs = append(errs, fmt.Errorf("unknown network %q; write none, open, or a list of hosts", entry))
		default:
			rule, err := proxy.ParseRule(entry)
			parsed.Rules, errs = append(parsed.Rules, rule), append(errs, err)
		}
	}
	if err := errors.Join(errs...); err != nil {
		return proxy.Policy{}, err
	}
	return parsed, nil
}

// Validate returns the policy's mistakes.
func (p Policy) Validate() error {
	_, err := p.Parse()
	return err
}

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

// Validate returns the mistakes in all of the network's policies.
func (n Network) Validate() error {
	return errors.Join(n.Default.Validate(), n.Setup.Validate(), n.Agent.Validate(), n.Grading.Validate())
}

// PrivateHosts returns, sorted, the entries of all the task's networks that lead to the user's own machine or
// to a private or link-local address. The user should agree to each.
func (t Task) PrivateHosts() []string {
	var private []string
	for _, e := range t.Environments() {
		for _, entry := range slices.Concat(e.Network.Default, e.Network.Setup, e.Network.Agent, e.Network.Grading) {
			if rule, err := proxy.ParseRule(entry); err == nil && rule.Private() {
				private = append(private, entry)
			}
		}
	}
	slices.Sort(private)
	return slices.Compact(private)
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
