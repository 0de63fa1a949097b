package model

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/trialbox/trialbox/internal/trajectory"
)

// linger is how long a reply is read on for its usage after its recipient has gone.
const linger = 2 * time.Second

// A Purpose is what a relayed request asks for.
type Purpose int

// The purposes.
const (
	ForTurn  Purpose = iota // a model's next turn
	ForText                 // other work that is billed by tokens of text, such as embeddings
	ForMedia                // audio or images, which the price table's rates do not cover
	ForFree                 // what is not billed, such as a count of tokens
)

// A Recipient is the client of a relay.
type Recipient interface {
	// Context is done, with a cause, once the recipient takes no more.
	Context() context.Context
	// Begin is called once, before any Send.
	Begin(status int, header http.Header)
	// Send passes on a piece of the body at once.
	Send(data []byte)
	// Hold is told of each change in the number of bytes that wait to be sent. An error ends the call.
	Hold(change int) error
}

// A Relay is one call that somebody else wrote. Its reply is passed on as it came, and a copy is read.
type Relay struct {
	Message
	API     string // which the client speaks
	Purpose Purpose
	// Ours says that the run chose the model and the request stands alone,
	// so that a refusal to serve it is a mistake in the run's settings.
	Ours bool
	// Withhold, if set, picks the events that are kept from the recipient, by their data.
	Withhold func(data []byte) bool
	To       Recipient

	ReadToEnd bool // a reply whose recipient has gone is still read whole, for its usage

	client *Client
	tries  int
	last   try
	reply  *passage // of the last try; nil if that got no response
	err    error

	overdue atomic.Bool // a try has failed, and the recipient has had nothing since
}

// Run makes the call, and passes on all but the end of the reply, which is for [Relay.Finish]: so the call can be
// recorded before its author acts on it. The error is an [*Error] only if the trouble is the provider's,
// or is [Overflow] or [Unparsable].
func (r *Relay) Run(ctx context.Context, c *Client) (trajectory.ModelCall, error) {
	r.client = c.adapted(r.API, r.Purpose)
	trying, stopTrying := context.WithCancelCause(ctx)
	defer stopTrying(nil)
	waiting, stopWaiting := context.WithCancelCause(ctx)
	defer stopWaiting(nil)
	present := r.To.Context()
	defer context.AfterFunc(present, func() {
		stopWaiting(context.Cause(present))
		if r.overdue.Load() { // the provider's fault must be on record before the agent ends
			stopTrying(context.Cause(present))
		}
		if r.ReadToEnd {
			return
		}
		select {
		case <-time.After(linger):
			stopTrying(context.Cause(present))
		case <-trying.Done():
		}
	})()

	record := trajectory.ModelCall{Model: c.name, Spend: trajectory.Spend{Calls: 1}}
	reading, err := r.client.send(waiting, &record, func() try { return r.try(trying) })
	reading.fill(&record)
	if r.err = r.blame(ctx, err, &record); r.err != nil {
		record.Error = r.err.Error()
	}
	return record, r.err
}

// adapted returns the client as it reads and prices the replies on one path.
func (c *Client) adapted(api string, purpose Purpose) *Client {
	adapted := *c
	adapted.dialect = cmp.Or(c.dialects[api], c.dialect)
	if purpose != ForTurn {
		adapted.dialect = usageOnly{adapted.dialect}
	}
	if _, stated := c.prices[c.model]; purpose == ForMedia && !stated && c.prices["*"].Input == nil {
		adapted.tariff = nil
	}
	return &adapted
}

func (r *Relay) try(ctx context.Context) try {
	r.release()
	r.tries++
	r.overdue.Store(r.tries > 1)
	r.last = r.client.try(ctx, r.Message, func(resp *http.Response, body io.Reader) replyBody {
		r.reply = &passage{relay: r, resp: resp, body: body}
		return r.reply
	})
	if s := r.last.setback; s != nil {
		r.reconsider(s)
	}
	return r.last
}

// reconsider amends a setback for a request that Trialbox did not write.
func (r *Relay) reconsider(s *setback) {
	var status int
	if s.failure != nil {
		status = s.failure.Status
	}
	if status == http.StatusNotImplemented || r.reply != nil && (r.reply.err != nil || s.problem == Denied && !r.deniesAll(s.failure)) {
		s.problem, s.remedy, s.tries = Rejected, "", 0
	}
	if r.begun() || r.Purpose == ForFree || r.To.Context().Err() != nil {
		s.tries = 0
	}
}

// deniesAll tells a bad key or a mistake in the run's settings from a model or path that the agent chose badly.
func (r *Relay) deniesAll(f *Failure) bool {
	ours := r.Ours && r.Purpose == ForTurn
	switch {
	case ours && r.API == r.client.api:
		return true
	case f == nil:
		return false
	case f.Status == http.StatusUnauthorized, f.Status == http.StatusProxyAuthRequired:
		return true
	default:
		return ours && f.Code == "model_not_found" || f.Status == http.StatusBadRequest && f.Mentions("api_key_invalid", "api key not valid")
	}
}

// blame returns the error that a call ended with as an [*Error] only where [Relay.Run] promises one.
// The time of a try that failed by its author's doing is the author's own.
func (r *Relay) blame(ctx context.Context, err error, record *trajectory.ModelCall) error {
	refusal, refused := errors.AsType[*Error](err)
	left := context.Cause(r.To.Context())
	switch outwaited := r.outwaited(record); {
	case err == nil && (left == nil || r.begun()):
		return nil
	case ctx.Err() != nil:
		err = errors.New("the trial ended first")
	case left != nil && outwaited != "":
		return r.client.explain(Unavailable, outwaited+" (the agent gave up waiting)", "")
	case left != nil:
		err = left
	case refused && refusal.Problem != Rejected:
		return refusal
	default:
		err = errors.New(err.Error())
	}
	record.Waited -= r.last.took - record.Duration
	record.Duration = r.last.took
	return err
}

// outwaited returns the trouble with the provider that has so far kept the recipient waiting, if any has.
func (r *Relay) outwaited(record *trajectory.ModelCall) string {
	switch s := r.last.setback; {
	case r.begun():
		return ""
	case s != nil && s.tries > 0:
		return s.reason
	case len(record.Retried) > 0:
		return record.Retried[len(record.Retried)-1]
	case r.tries == 0 && record.Waited > linger:
		return "other calls were told to wait, or were ahead in line"
	}
	return ""
}

func (r *Relay) begun() bool { return r.reply != nil && r.reply.begun }

func (r *Relay) release() {
	if r.reply != nil {
		r.reply.drop(len(r.reply.held))
		r.reply = nil
	}
}

// Finish passes on the rest of the reply, or the error that the provider last sent. If there is nothing
// whole to end with it returns why, and the caller must tell the recipient or, if that has begun, break off.
// With final, an error asks not to be retried, as it always does after retries.
func (r *Relay) Finish(final bool) error {
	defer r.release()
	s := r.last.setback
	whole := r.reply != nil && (s == nil || s.failure != nil)
	if !whole && !r.begun() {
		return r.err
	}
	if s != nil && (final || r.tries > 1) {
		r.reply.resp.Header.Set("X-Should-Retry", "false")
	}
	r.reply.finish(s != nil)
	if !whole {
		return r.err
	}
	return nil
}
