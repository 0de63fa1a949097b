// Package proxy lends the host's network to a sandbox, as an HTTP proxy that holds it to a policy.
//
// Some addresses are guarded: the host's loopback, its other addresses, and the link-local ones, where clouds
// keep their credentials. No name leads to one of those unless a rule names the address.
package proxy

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"time"
)

// A Proxy serves one sandbox. It is safe for concurrent use.
type Proxy struct {
	record func(Connection)

	// The host's side, which tests replace.
	lookup   func(ctx context.Context, network, name string) ([]netip.Addr, error)
	dial     func(ctx context.Context, network, address string) (net.Conn, error)
	upstream func(*http.Request) (*url.URL, error)
	isOwn    func(netip.Addr) bool

	mu       sync.Mutex
	policy   Policy
	grant    *Grant // nil if there is none
	passages map[*passage]bool
}

// A Connection is a tunnel or a plain HTTP request that was asked for.
type Connection struct {
	Host    string
	Port    uint16
	Label   string // of the policy in force
	Refused bool
	Err     error // why it was refused, or failed
}

// New returns a proxy that lets nothing through yet. It tells record of each connection, concurrently,
// before the client hears of it, and once more if it refuses the name in a tunnel's TLS greeting.
func New(record func(Connection)) *Proxy {
	return &Proxy{
		record: record, passages: map[*passage]bool{},
		lookup: net.DefaultResolver.LookupNetIP, dial: (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
		upstream: http.ProxyFromEnvironment, isOwn: isOwn,
	}
}

// Serve is [Proxy.Serve] for installs and builds: open, unrecorded, and with the host's outward addresses
// unguarded, since nothing could name a package mirror that is there.
func Serve(ctx context.Context, listener net.Listener) {
	p := New(func(Connection) {})
	p.isOwn = func(netip.Addr) bool { return false }
	p.Enforce(Policy{Open: true})
	p.Serve(ctx, listener)
}

// Env returns, as NAME=value, the variables that send the usual programs through a proxy at address,
// except to the sandbox's loopback and to the local hosts.
func Env(address net.Addr, local ...string) []string {
	url := "http://" + address.String()
	direct := strings.Join(append([]string{localhost, "127.0.0.1", "::1"}, local...), ",")
	return []string{
		"HTTP_PROXY=" + url, "HTTPS_PROXY=" + url, "NO_PROXY=" + direct,
		"http_proxy=" + url, "https_proxy=" + url, "no_proxy=" + direct,
	}
}

// Enforce puts one policy in force for all, and cuts the connections that it does not allow.
func (p *Proxy) Enforce(policy Policy) { p.EnforceExcept(policy, nil) }

// EnforceExcept is [Proxy.Enforce], but holds requests with the grant's credential to the grant's policy.
// The credential of an earlier grant counts as none.
func (p *Proxy) EnforceExcept(policy Policy, grant *Grant) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.policy, p.grant = policy, grant
	for passage := range p.passages {
		if err := p.policyOf(passage).judge(passage.route); err != nil {
			passage.cut(err)
		}
	}
}

// A passage is a connection under way.
type passage struct {
	route route // written under the proxy's mutex
	cut   context.CancelCauseFunc

	authorization string // its request's Proxy-Authorization
}

// policyOf needs the mutex.
func (p *Proxy) policyOf(passage *passage) Policy {
	if p.grant != nil && p.grant.covers(passage.authorization) {
		return p.grant.policy
	}
	return p.policy
}

// admit notes where a passage now leads, if the policy allows it.
func (p *Proxy) admit(passage *passage, r route) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.policyOf(passage).judge(r); err != nil {
		return err
	}
	passage.route = r
	return nil
}

// begin returns a passage, and a context that ends when it is cut. The caller ends it.
func (p *Proxy) begin(ctx context.Context, to target, authorization string) (context.Context, *passage) {
	ctx, cut := context.WithCancelCause(ctx)
	begun := &passage{route: route{target: to}, cut: cut, authorization: authorization}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.passages[begun] = true
	return ctx, begun
}

func (p *Proxy) end(passage *passage) {
	passage.cut(nil)
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.passages, passage)
}

func (p *Proxy) report(passage *passage, to target, err error) {
	p.mu.Lock()
	label := p.policyOf(passage).Label
	p.mu.Unlock()
	p.record(Connection{Host: to.host(), Port: to.port, Label: label, Refused: isRefusal(err), Err: err})
}

func isRefusal(err error) bool { return errors.As(err, new(refusal)) }
