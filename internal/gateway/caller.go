package gateway

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"sync/atomic"
	"time"
)

const (
	// maxHeld bounds the requests and unsent replies of one trial at any moment.
	maxHeld = 256 << 20
	// maxStall is how long in all a reply may wait for its caller to read. The trial's clock cannot stop a call.
	maxStall = 30 * time.Second
	// lastWord is how long a write may take once the trial is over.
	lastWord = 100 * time.Millisecond
)

var (
	errHungUp  = errors.New("the agent hung up")
	errStalled = errors.New("the agent stopped reading the reply")
	errNoRoom  = fmt.Errorf("the trial's model calls hold over %d MiB at once; make fewer at a time", maxHeld>>20)
)

// A caller is the agent's end of one model call. It implements [model.Recipient].
type caller struct {
	w      http.ResponseWriter
	acting context.Context // the trial's

	present context.Context
	leave   context.CancelCauseFunc
	begun   bool
	stalled time.Duration

	held      int
	trialHeld *atomic.Int64
}

// newCaller returns a caller that must be closed.
func (m *models) newCaller(w http.ResponseWriter, r *http.Request) *caller {
	c := &caller{w: w, acting: m.trial.Context(), trialHeld: &m.held}
	c.present, c.leave = context.WithCancelCause(context.Background())
	context.AfterFunc(r.Context(), func() { c.leave(errHungUp) })
	return c
}

func (c *caller) close() { c.trialHeld.Add(int64(-c.held)) }

func (c *caller) Context() context.Context { return c.present }

func (c *caller) Hold(change int) error {
	if c.trialHeld.Add(int64(change)) > maxHeld && change > 0 {
		c.trialHeld.Add(int64(-change))
		return errNoRoom
	}
	c.held += change
	return nil
}

func (c *caller) Begin(status int, header http.Header) {
	c.begun = true
	maps.Copy(c.w.Header(), header)
	c.w.WriteHeader(status)
}

func (c *caller) Send(data []byte) {
	if c.present.Err() != nil {
		return
	}
	start, control := time.Now(), http.NewResponseController(c.w)
	_ = control.SetWriteDeadline(start.Add(maxStall - c.stalled)) // if the connection is gone, the write will say so
	hurried := make(chan struct{})
	stop := context.AfterFunc(c.acting, func() {
		_ = control.SetWriteDeadline(time.Now().Add(lastWord))
		close(hurried)
	})
	_, err := c.w.Write(data)
	if err == nil {
		err = control.Flush()
	}
	if !stop() {
		<-hurried
	}
	if c.stalled += time.Since(start); c.stalled >= maxStall {
		c.leave(errStalled)
	} else if err != nil {
		c.leave(errHungUp)
	}
}

// fail answers with an error of the gateway's own or, if it is too late for that, breaks the connection.
func (c *caller) fail(status int, err error) {
	switch {
	case c.begun:
		panic(http.ErrAbortHandler)
	case errors.Is(err, errTooLarge):
		status = http.StatusRequestEntityTooLarge
	case errors.Is(err, errNoRoom):
		status = http.StatusTooManyRequests
	}
	refuse(c.w, status, err.Error())
}
