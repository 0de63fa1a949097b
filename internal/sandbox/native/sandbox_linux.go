package native

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/sandbox/native/wire"
)

// patience is how long anything but a command may go without progress.
const patience = 2 * time.Minute

// A box is the harness's hold on one sandbox.
type box struct {
	control  *wire.Control // to PID 1
	lease    *wire.Conn    // to the keeper, which ends the sandbox when it is cancelled
	image    *lock         // keeps its layers from a prune; nil on the host image
	grace    time.Duration
	enforced []sandbox.Resource
	closing  sync.Once
}

func (s *box) Enforced() []sandbox.Resource { return slices.Clone(s.enforced) }

func (s *box) KillAll(ctx context.Context) error {
	x, err := s.request(ctx, wire.Request{Op: wire.KillAll})
	if err != nil {
		return err
	}
	defer x.conn.Close()
	return x.reply()
}

func (s *box) Close() (err error) {
	s.closing.Do(func() {
		defer s.image.Close()
		defer s.lease.Close()
		s.lease.Cancel()
		_ = s.control.Close()
		s.lease.Allow(s.grace)
		for err == nil { // until the keeper hangs up
			err = s.lease.Receive(nil)
		}
	})
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return lost(err)
	}
	return nil
}

// lose ends a sandbox that has failed, so that every other call on it fails too, and at once.
func (s *box) lose(cause error) error {
	s.lease.Cancel()
	_ = s.control.Close()
	return lost(cause)
}

func lost(cause error) error {
	switch {
	case errors.Is(cause, os.ErrDeadlineExceeded):
		return fmt.Errorf("%w: it stopped answering", sandbox.ErrLost)
	case errors.Is(cause, io.EOF), errors.Is(cause, unix.EPIPE), errors.Is(cause, unix.ECONNRESET):
		return fmt.Errorf("%w: it was ended from outside", sandbox.ErrLost)
	}
	return fmt.Errorf("%w: %w", sandbox.ErrLost, cause)
}

// request opens a request to PID 1. The caller closes its connection.
func (s *box) request(ctx context.Context, request wire.Request, fds ...int) (*exchange, error) {
	x, err := s.dial(ctx, fds...)
	if err != nil {
		return nil, err
	}
	if err := x.send(request); err != nil {
		_ = x.conn.Close()
		return nil, err
	}
	return x, nil
}

func (s *box) dial(ctx context.Context, fds ...int) (*exchange, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	conn, err := s.control.Dial(fds...)
	if err != nil {
		return nil, s.lose(err)
	}
	return s.exchange(ctx, conn), nil
}

func (s *box) exchange(ctx context.Context, conn *wire.Conn) *exchange {
	return &exchange{ctx: ctx, conn: conn, grace: s.grace, lose: s.lose}
}

// An exchange is a request under the harness's own deadlines, which run only while it waits for the other side.
type exchange struct {
	ctx   context.Context
	conn  *wire.Conn
	grace time.Duration
	lose  func(cause error) error
}

// wait runs a step for at most limit or, once the context has ended and the request is cancelled, the grace.
func (x *exchange) wait(limit time.Duration, step func(any) error, message any) error {
	x.conn.Allow(limit)
	defer context.AfterFunc(x.ctx, func() {
		x.conn.Cancel()
		x.conn.Allow(x.grace)
	})()
	return step(message)
}

// send fails with the other side's reply if that has hung up early.
func (x *exchange) send(message any) error {
	err := x.wait(patience, x.conn.Send, message)
	if errors.Is(err, unix.EPIPE) || errors.Is(err, unix.ECONNRESET) {
		if x.ctx.Err() != nil {
			return context.Cause(x.ctx)
		}
		if refusal := x.reply(); refusal != nil {
			return refusal
		}
	}
	if err != nil {
		return x.lose(err)
	}
	return nil
}

func (x *exchange) receive(message any) error {
	if err := x.wait(patience, x.conn.Receive, message); err != nil {
		return x.lose(err)
	}
	return nil
}

func (x *exchange) ask(question, answer any) error {
	if err := x.send(question); err != nil {
		return err
	}
	return x.receive(answer)
}

// reply receives the end of a request.
func (x *exchange) reply() error {
	var reply wire.Reply
	err := x.receive(&reply)
	switch {
	case err != nil || reply.Err == "":
		return err
	case x.ctx.Err() != nil:
		return context.Cause(x.ctx)
	}
	return errors.New(reply.Err)
}
