package main

import (
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"github.com/trialbox/trialbox/internal/sandbox/docker/link"
)

// errRelayed ends a request whose stream became a connection, and so can take no reply.
var errRelayed = errors.New("relayed")

// sockets holds listeners and connections, each under the id of its stream.
type sockets struct{ listeners, connections sync.Map }

func (s *sockets) listen(conn *link.Conn, address string) error {
	listener, err := net.Listen("tcp4", address)
	if err != nil {
		return err
	}
	defer listener.Close()
	s.listeners.Store(conn.StreamID(), listener)
	defer s.listeners.Delete(conn.StreamID())
	_ = conn.Send(link.Message{Data: []byte(listener.Addr().String())})
	_, err = io.Copy(io.Discard, conn)
	return err
}

func (s *sockets) accept(conn *link.Conn, id uint32) error {
	listener, ok := s.listeners.Load(id)
	if !ok {
		return net.ErrClosed
	}
	tcp, err := listener.(net.Listener).Accept()
	if err != nil {
		return err
	}
	return s.relay(conn, tcp.(*net.TCPConn))
}

func (s *sockets) dial(conn *link.Conn, address string) error {
	// On loopback a connection is made or refused at once, unless the server's queue is full.
	tcp, err := net.DialTimeout("tcp4", address, 5*time.Second)
	if err != nil {
		return err
	}
	return s.relay(conn, tcp.(*net.TCPConn))
}

func (s *sockets) relay(conn *link.Conn, tcp *net.TCPConn) error {
	defer tcp.Close()
	s.connections.Store(conn.StreamID(), tcp)
	defer s.connections.Delete(conn.StreamID())
	_ = conn.Send(link.Message{Done: true, Data: []byte(tcp.RemoteAddr().String())})
	var inward sync.WaitGroup
	inward.Go(func() {
		_, _ = io.Copy(tcp, conn)
		_ = tcp.CloseWrite()
		_, _ = io.Copy(io.Discard, conn)
	})
	_, _ = io.Copy(conn, tcp)
	_ = conn.Close()
	inward.Wait()
	return errRelayed
}

// reset stops reading a connection, which closes once all that the backend wrote is delivered.
func (s *sockets) reset(id uint32) {
	if tcp, ok := s.connections.Load(id); ok {
		_ = tcp.(net.Conn).SetReadDeadline(time.Unix(1, 0))
		_ = tcp.(net.Conn).SetWriteDeadline(time.Now().Add(5 * time.Second))
	}
}
