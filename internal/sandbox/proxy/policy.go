package proxy

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
)

// A Policy says what a proxy lets through. The zero value lets nothing.
type Policy struct {
	Open  bool // any host, except at the guarded addresses that no rule names
	Rules []Rule
	Label string // the caller's name for it, which comes back in each [Connection]
}

// A route is what is known so far of where a connection leads.
type route struct {
	target

	reached    netip.Addr // once it is chosen
	guarded    bool       // that address is the host's own, or not outward
	serverName string     // from a TLS greeting
}

// A refusal is an error of the policy's making.
type refusal struct{ error }

// judge returns a refusal, or nil.
func (p Policy) judge(r route) error {
	switch {
	case !p.Open && len(p.Rules) == 0:
		return refusal{fmt.Errorf("%s is refused: the task allows no network at this point", r.target)}
	case !p.lists(r.target):
		return refusal{fmt.Errorf("%s is refused: it is not among the hosts that the task allows", r.target)}
	case r.guarded && !slices.ContainsFunc(p.Rules, func(rule Rule) bool { return rule.names(r.reached, r.port) }):
		return refusal{fmt.Errorf("%s is refused: %s is a local address, which a sandbox may not reach unless its task names it", r.target, r.reached)}
	case r.name != "" && r.serverName != "" && !p.lists(target{name: cmp.Or(canonical(r.serverName), "?"), port: r.port}):
		return refusal{fmt.Errorf("%s is refused: TLS asked it for %.100q, which is not among the hosts that the task allows", r.target, r.serverName)}
	}
	return nil
}

func (p Policy) lists(to target) bool {
	return p.Open || slices.ContainsFunc(p.Rules, func(rule Rule) bool { return rule.lists(to) })
}
