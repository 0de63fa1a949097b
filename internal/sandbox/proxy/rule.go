package proxy

import (
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// HostAlias is the name by which a sandbox asks for the host's loopback, since localhost is its own.
const HostAlias = "host.trialbox.internal"

const localhost = "localhost"

// A Rule allows some hosts, at one port or at any.
type Rule struct {
	name   string       // whole, or a suffix with its leading dot; empty for addresses
	prefix netip.Prefix // if there is no name
	port   uint16       // 0 for any
}

// ParseRule reads a host name, *.suffix, an IP address or a CIDR range, perhaps with :port.
// Before a port, IPv6 is in brackets.
func ParseRule(entry string) (rule Rule, err error) {
	host := strings.ToLower(strings.TrimSpace(entry))
	if strings.Contains(host, "://") {
		return Rule{}, fmt.Errorf("%q is a URL; give its host alone, like example.com or example.com:443", entry)
	}
	if before, port, err := net.SplitHostPort(host); err == nil {
		if host, rule.port = before, parsePort(port); rule.port == 0 {
			return Rule{}, fmt.Errorf("%q has no port after its colon; give a number from 1 to 65535", entry)
		}
	}
	if address, err := netip.ParseAddr(host); err == nil && address.Zone() == "" {
		rule.prefix = netip.PrefixFrom(address.Unmap(), address.Unmap().BitLen())
		return rule, nil
	}
	if rule.prefix, err = netip.ParsePrefix(host); err == nil {
		if masked := rule.prefix.Masked(); masked != rule.prefix {
			return Rule{}, fmt.Errorf("%q is not the start of its range; write %s, or the address alone", entry, masked)
		}
		return rule, nil
	}
	suffix, wild := strings.CutPrefix(host, "*.")
	if rule.name = canonical(suffix); rule.name == "" {
		return Rule{}, fmt.Errorf("%q is not a host; write example.com, *.example.com, 192.0.2.1 or 192.0.2.0/24, perhaps with :port", entry)
	}
	if wild {
		rule.name = "." + rule.name
	}
	return rule, nil
}

// parsePort returns 0 for what is no port.
func parsePort(text string) uint16 {
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return 0
	}
	return uint16(port)
}

var (
	hostName = regexp.MustCompile(`^[\w-]+(\.[\w-]+)*$`)
	numeric  = regexp.MustCompile(`(^|\.)(\d+|0x[\da-f]*)$`) // some resolvers read 127.1 and 0x7f000001 as addresses
)

// canonical returns the one spelling of a host name, or "" if it is none.
func canonical(name string) string {
	switch name = strings.TrimSuffix(strings.ToLower(name), "."); {
	case len(name) > 253 || !hostName.MatchString(name) || numeric.MatchString(name):
		return ""
	case name == HostAlias || strings.HasSuffix(name, "."+localhost):
		return localhost
	}
	return name
}

// Private reports whether the rule takes in the host itself, or an address that is link-local or of a private network.
func (r Rule) Private() bool {
	if r.name != "" {
		return r.name == localhost
	}
	inward := []string{
		"0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12", "192.168.0.0/16", "224.0.0.0/3",
		"::/127", "fc00::/7", "fe80::/10", "ff00::/8",
	}
	return slices.ContainsFunc(inward, func(prefix string) bool { return r.prefix.Overlaps(netip.MustParsePrefix(prefix)) }) ||
		r.prefix.IsSingleIP() && (!outward(r.prefix.Addr()) || isOwn(r.prefix.Addr()))
}

// lists reports whether the rule allows a host as it was asked for.
func (r Rule) lists(to target) bool {
	switch {
	case r.port != 0 && r.port != to.port:
		return false
	case to.name == localhost:
		return r.name == localhost || r.prefix.Addr().IsLoopback()
	case to.name == "":
		return r.prefix.Contains(to.address) || r.name == localhost && to.address.IsLoopback()
	}
	return r.name == to.name || strings.HasPrefix(r.name, ".") && strings.HasSuffix(to.name, r.name)
}

// names reports whether the rule asks for a guarded address, as a wide range that happens to hold it does not.
func (r Rule) names(address netip.Addr, port uint16) bool {
	first := r.prefix.Addr()
	return r.lists(target{address: address, port: port}) &&
		(r.name == localhost || r.prefix.IsSingleIP() || first.IsLoopback() || first.IsLinkLocalUnicast())
}

// A target is a host and port that a client asks for.
type target struct {
	name    string     // canonical
	address netip.Addr // if there is no name
	port    uint16
}

func parseTarget(host, port string) (target, bool) {
	to := target{name: canonical(host), port: parsePort(port)}
	if address, err := netip.ParseAddr(host); err == nil && address.Zone() == "" {
		to.address = address.Unmap()
	}
	return to, to.port != 0 && (to.name != "" || to.address.IsValid())
}

func (t target) host() string {
	if t.name == "" {
		return t.address.String()
	}
	return t.name
}

func (t target) String() string { return net.JoinHostPort(t.host(), strconv.Itoa(int(t.port))) }

// outward is false for loopback, link-local, multicast and unspecified addresses, and for the other places where
// clouds keep their credentials. Private networks are outward, since package mirrors live there.
func outward(address netip.Addr) bool {
	address = address.Unmap()
	return address.IsGlobalUnicast() && !slices.Contains([]string{"100.100.100.200", "168.63.129.16", "fd00:ec2::254"}, address.String())
}

// isOwn reports whether one of the host's interfaces has the address.
func isOwn(address netip.Addr) bool {
	own, _ := net.InterfaceAddrs() // a host that cannot list them is taken to have none
	return slices.ContainsFunc(own, func(a net.Addr) bool {
		network, ok := a.(*net.IPNet)
		return ok && network.IP.Equal(address.AsSlice())
	})
}
