package proxy

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"time"
)

// connect leads a passage to its target or, if it returns that too, to the user's own proxy.
// A name is looked up only once it is allowed, and then the very address that was judged is dialled.
func (p *Proxy) connect(ctx context.Context, passage *passage, to target, scheme string) (net.Conn, *url.URL, error) {
	if err := p.admit(passage, route{target: to}); err != nil {
		return nil, nil, err
	}
	via, err := p.upstream(&http.Request{URL: &url.URL{Scheme: scheme, Host: to.String()}})
	if err != nil {
		return nil, nil, errors.New("the proxy in the host's HTTPS_PROXY or HTTP_PROXY is not a URL") // err would quote its password
	}
	routes, err := p.routes(ctx, to)
	if via != nil && !slices.ContainsFunc(routes, func(r route) bool { return r.guarded }) {
		conn, err := p.dialUpstream(ctx, via) // which may know names that the host does not
		return conn, via, err
	}
	for _, r := range routes {
		var conn net.Conn
		problem := p.admit(passage, r)
		if problem == nil {
			conn, problem = p.dial(ctx, "tcp", netip.AddrPortFrom(r.reached, r.port).String())
		}
		if problem == nil {
			return conn, nil, nil
		}
		if err == nil || isRefusal(err) && !isRefusal(problem) {
			err = problem
		}
	}
	return nil, nil, cmp.Or(err, fmt.Errorf("%s has no address", to.name))
}

// routes has IPv4 first, since IPv6 is more often there and broken.
func (p *Proxy) routes(ctx context.Context, to target) (routes []route, err error) {
	addresses := []netip.Addr{to.address}
	switch to.name {
	case "":
	case localhost:
		addresses = []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
	default:
		addresses, err = p.lookup(ctx, "ip", to.name)
	}
	for _, address := range addresses {
		address = address.Unmap()
		routes = append(routes, route{target: to, reached: address, guarded: !outward(address) || p.isOwn(address)})
	}
	slices.SortStableFunc(routes, func(a, b route) int { return a.reached.BitLen() - b.reached.BitLen() })
	return routes, err
}

func (p *Proxy) dialUpstream(ctx context.Context, via *url.URL) (net.Conn, error) {
	if defaultPort(via.Scheme) == "" {
		return nil, fmt.Errorf("the host's own proxy speaks %s; name an http or https one in HTTPS_PROXY and HTTP_PROXY", via.Scheme)
	}
	conn, err := p.dial(ctx, "tcp", net.JoinHostPort(via.Hostname(), cmp.Or(via.Port(), defaultPort(via.Scheme))))
	if err != nil {
		return nil, fmt.Errorf("reaching the host's own proxy: %w", err)
	}
	return conn, nil
}

func defaultPort(scheme string) string {
	return map[string]string{"http": "80", "https": "443"}[scheme]
}

// tunnelThrough asks the proxy at the other end of conn for a tunnel.
func tunnelThrough(conn net.Conn, via *url.URL, to target) (net.Conn, error) {
	if via.Scheme == "https" {
		conn = tls.Client(conn, &tls.Config{ServerName: via.Hostname()})
	}
	ask := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: to.String()}, Host: to.String(), Header: http.Header{}}
	if via.User != nil {
		password, _ := via.User.Password()
		ask.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(via.User.Username()+":"+password)))
	}
	late := time.AfterFunc(time.Minute, func() { conn.Close() })
	defer late.Stop()
	_ = ask.Write(conn) // then no answer comes either
	buffered := bufio.NewReader(conn)
	answer, err := http.ReadResponse(buffered, ask) //nolint:bodyclose // the body is the tunnel
	switch {
	case err != nil:
		return nil, fmt.Errorf("asking the host's own proxy for %s: %w", to, err)
	case answer.StatusCode != http.StatusOK:
		return nil, fmt.Errorf("the host's own proxy answered %d for %s", answer.StatusCode, to)
	}
	return readingFrom{conn, buffered}, nil
}
