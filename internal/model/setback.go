package model

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/trialbox/trialbox/internal/model/wire"
	"github.com/trialbox/trialbox/internal/plain"
)

const (
	// connectTries is few because a server that is not there is most often a mistake, which should show at once.
	connectTries     = 3
	maxReason        = 400 // characters
	statusOverloaded = 529
)

// A setback is why a try failed, and what follows from it.
type setback struct {
	problem        Problem
	reason, remedy string        // safe to show
	tries          int           // how many the call may have in all; 0 means no more
	hint           time.Duration // how long the server asked to be left alone
	busy           bool          // the provider's other calls should wait too
	free           bool          // no model was at work, so nothing was billed
	failure        *Failure      // what the server reported, if it did
}

// refused describes an error that a server reported.
func (c *Client) refused(resp *http.Response, failure *Failure) *setback {
	if location, err := resp.Location(); err == nil && resp.StatusCode/100 == 3 {
		return c.misdirected("the server redirects to " + shown(location))
	}
	failure.Host = c.address.Hostname()
	s := &setback{
		problem: c.dialect.Classify(failure),
		reason:  c.safe(failure.Error()),
		failure: failure,
		hint:    retryAfter(resp.Header, failure.Body),
	}
	s.free = resp.StatusCode != http.StatusOK && s.problem != Unparsable
	s.busy = s.problem == Throttled || failure.Status == http.StatusServiceUnavailable || failure.Status == statusOverloaded

	should := resp.Header.Get("X-Should-Retry")
	if passing := s.problem == Throttled || s.problem == Unavailable; passing && should != "false" || s.problem == Rejected && should == "true" {
		s.tries = c.policy.tries
	}
	switch {
	case s.problem == Throttled && s.hint > c.policy.maxWait:
		s.problem, s.remedy = QuotaSpent, fmt.Sprintf("try again in %v, or raise the provider's max_wait", s.hint)
	case s.problem == Throttled:
		s.remedy = "lower --parallel or the provider's concurrency"
	case s.problem == QuotaSpent:
		s.remedy = "add credit or wait for the quota to renew"
	case s.problem == Denied:
		s.remedy = c.deniedRemedy(failure.Status)
	}
	return s
}

func (c *Client) deniedRemedy(status int) string {
	key := "check the key in " + c.keyVariable
	if c.keyVariable == "" {
		key = "set the provider's key_variable"
	}
	if status == http.StatusUnauthorized || status == http.StatusForbidden {
		return key
	}
	return fmt.Sprintf("check the model's name and %s (%s), or %s", c.addressFrom, shown(c.address), key)
}

// broken describes a connection that failed or a reply that could not be read.
func (c *Client) broken(ctx context.Context, err error) *setback {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	op, _ := errors.AsType[*net.OpError](err)

	s := &setback{problem: Unavailable, reason: c.safe(err.Error()), tries: c.policy.tries}
	switch {
	case untrusted || notTLS:
		return c.misdirected(err.Error())
	case op != nil && (op.Op == "dial" || op.Op == "proxyconnect"):
		s.tries, s.free = min(s.tries, connectTries), true
		s.remedy = fmt.Sprintf("start the server at %s, or correct %s", shown(c.address), c.addressFrom)
	case ctx.Err() != nil:
		s.reason = context.Cause(ctx).Error()
	case errors.Is(err, wire.ErrTooLarge):
		s.tries, s.remedy = 0, "set max_tokens"
	}
	return s
}

// misdirected describes a sign that the address is not a model server's.
func (c *Client) misdirected(reason string) *setback {
	remedy := fmt.Sprintf("correct %s (%s)", c.addressFrom, shown(c.address))
	return &setback{problem: Denied, reason: c.safe(reason), remedy: remedy, free: true}
}

func (c *Client) safe(text string) string { return plain.Line(c.scrub(text), maxReason) }
