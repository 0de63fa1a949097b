package docker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"sync/atomic"
	"time"

	"github.com/hashicorp/yamux"

	"github.com/trialbox/trialbox/internal/sandbox/docker/link"
)

func (s *box) Listen(ctx context.Context, at netip.AddrPort) (net.Listener, error) {
	x, err := s.request(ctx, link.Request{Op: link.Listen, Address: at.String()})
	if err != nil {
		return nil, err
	}
	address, err := x.address()
	if err != nil {
		return nil, err
	}
	return &listener{lease: x, address: address}, nil
}

func (s *box) Dial(ctx context.Context, port uint16) (net.Conn, error) {
	return s.connection(ctx, link.Request{Op: link.Dial, Address: fmt.Sprint("127.0.0.1:", port)}, &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
}

func (s *box) connection(ctx context.Context, request link.Request, local net.Addr) (net.Conn, error) {
	x, err := s.request(ctx, request)
	if err != nil {
		return nil, err
	}
	remote, err := x.address()
	if err != nil {
		return nil, err
	}
	return &connection{Stream: x.conn.Stream, box: s, local: local, remote: remote}, nil
}

// address receives that of a new socket, which then outlasts the context. On failure it ends the exchange.
func (x *exchange) address() (net.Addr, error) {
	message, err := x.receive()
	if !x.unwatch() && err == nil {
		err = context.Cause(x.ctx)
	}
	if err != nil {
		x.end()
		return nil, err
	}
	x.ctx = context.Background()
	_ = x.conn.SetReadDeadline(time.Time{})
	at, err := netip.ParseAddrPort(string(message.Data))
	return net.TCPAddrFromAddrPort(at), err
}

// A listener asks the helper for one connection at a time, so those that wait stay in the container's queue.
type listener struct {
	lease   *exchange
	address net.Addr
	closed  atomic.Bool
}

func (l *listener) Addr() net.Addr { return l.address }

func (l *listener) Accept() (net.Conn, error) {
	conn, err := l.lease.box.connection(context.Background(), link.Request{Op: link.Accept, Stream: l.lease.conn.StreamID()}, l.address)
	if err != nil && (l.closed.Load() || l.lease.box.session.IsClosed()) {
		return nil, net.ErrClosed
	}
	return conn, err
}

// Close returns when the port is free.
func (l *listener) Close() error {
	if !l.closed.Swap(true) {
		_ = l.lease.conn.Close()
		_, _ = l.lease.receive()
	}
	return nil
}

// A connection makes a stream, which can only be half closed, behave as TCP does.
type connection struct {
	*yamux.Stream
	box           *box
	local, remote net.Addr
	closed        atomic.Bool
}

func (c *connection) LocalAddr() net.Addr  { return c.local }
func (c *connection) RemoteAddr() net.Addr { return c.remote }
func (c *connection) CloseWrite() error    { return c.Stream.Close() }

func (c *connection) Read(p []byte) (int, error) {
	if c.closed.Load() {
		return 0, net.ErrClosed
	}
	n, err := c.Stream.Read(p)
	return n, c.translate(err)
}

func (c *connection) Write(p []byte) (int, error) {
	n, err := c.Stream.Write(p)
	return n, c.translate(err)
}

func (c *connection) translate(err error) error {
	switch {
	case err != nil && c.closed.Load():
		return net.ErrClosed
	case errors.Is(err, yamux.ErrTimeout):
		return os.ErrDeadlineExceeded
	}
	return err
}

// Close has the helper stop reading too, which ends a Read here and breaks the pipe of whoever still writes.
func (c *connection) Close() error {
	if !c.closed.Swap(true) {
		_ = c.Stream.Close()
		_ = c.SetReadDeadline(time.Time{})
		go io.Copy(io.Discard, c.Stream)                                                       //nolint:errcheck // nobody wants it
		go c.box.ask(context.Background(), link.Request{Op: link.Reset, Stream: c.StreamID()}) //nolint:errcheck // the sandbox may be gone
	}
	return nil
}
