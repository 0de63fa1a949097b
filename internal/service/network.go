package service

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/netutil"
	"golang.org/x/sync/errgroup"

	"github.com/trialbox/trialbox/internal/sandbox"
)

// maxConnections bounds what one sandbox can make this process hold open at one port.
const maxConnections = 64

// A network gives each host name a loopback address of its own, the same in every sandbox.
type network struct {
	endpoints []Endpoint
	hosts     []string
	closers   []func() error
}

func (n *network) register(e Endpoint) error {
	if slices.ContainsFunc(n.endpoints, func(other Endpoint) bool { return other.Host == e.Host && other.Port == e.Port }) {
		return fmt.Errorf("another service has port %d of %s; give one of the two another host", e.Port, e.Host)
	}
	if !slices.Contains(n.hosts, e.Host) {
		n.hosts = append(n.hosts, e.Host)
	}
	n.endpoints = append(n.endpoints, e)
	return nil
}

func (n *network) addressOf(host string) netip.Addr {
	i := 1 + slices.Index(n.hosts, host)
	return netip.AddrFrom4([4]byte{127, 1, byte(i >> 8), byte(i)})
}

// expose opens the endpoints so far in a sandbox whose commands run as root, and returns their variables.
func (n *network) expose(ctx context.Context, box sandbox.Sandbox) (env []string, err error) {
	if len(n.endpoints) == 0 {
		return nil, nil
	}
	// Each request waits for the sandbox, so they are made together.
	listeners := make([]net.Listener, len(n.endpoints))
	var requests errgroup.Group
	requests.Go(func() error { return n.nameHosts(ctx, box) })
	for i, e := range n.endpoints {
		requests.Go(func() (err error) {
			if listeners[i], err = box.Listen(ctx, netip.AddrPortFrom(n.addressOf(e.Host), uint16(e.Port))); err != nil {
				return fmt.Errorf("opening port %d of %s: %w", e.Port, e.Host, err)
			}
			return nil
		})
	}
	err = requests.Wait()
	for i, e := range n.endpoints {
		if listeners[i] != nil {
			n.serve(e, netutil.LimitListener(listeners[i], maxConnections))
		}
		env = append(env, e.Env...)
	}
	return env, err
}

func (n *network) nameHosts(ctx context.Context, box sandbox.Sandbox) error {
	var lines strings.Builder
	for _, host := range n.hosts {
		fmt.Fprintf(&lines, "%s %s\n", n.addressOf(host), host)
	}
	cmd := sandbox.Command{Script: `printf %s "$1" >>/etc/hosts`, Args: []string{lines.String()}, Dir: "/"}
	ran, err := sandbox.Run(ctx, box, cmd, time.Minute, 1<<10)
	if err == nil && !ran.OK() {
		return fmt.Errorf("naming the services in /etc/hosts: %s", ran.Stderr.String())
	}
	return err
}

func (n *network) serve(e Endpoint, listener net.Listener) {
	n.closers = append(n.closers, listener.Close)
	if e.Handler == nil {
		go e.Serve(listener)
		return
	}
	server := &http.Server{Handler: e.Handler, ReadHeaderTimeout: time.Minute, ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)}
	n.closers = append(n.closers, server.Close)
	go server.Serve(listener) //nolint:errcheck // it ends when it is closed
}

func (n *network) shut() {
	for _, closeOne := range n.closers {
		_ = closeOne() // some are closed twice
	}
}
