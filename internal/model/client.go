package model

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/trialbox/trialbox/internal/trajectory"
)

// A Client is one model at one provider. It implements [Caller].
type Client struct {
	*endpoint
	transport http.RoundTripper
	name      string // PROVIDER/NAME
	model     string // NAME
	tariff    tariff
}

// Priced reports whether the cost of the model's calls can be known, as a limit on cost needs.
func (c *Client) Priced() bool { return len(c.tariff) > 0 || c.reportsCost }

// Call implements [Caller].
func (c *Client) Call(ctx context.Context, req Request) (Reply, error) {
	reply := Reply{Record: trajectory.ModelCall{Model: c.name, Spend: trajectory.Spend{Calls: 1}}}
	record := &reply.Record
	message, err := c.dialect.Encode(Target{Model: c.model, MaxTokensField: c.maxTokensField}, req)
	if err != nil {
		err = c.explain(Rejected, err.Error(), "")
		record.Error = err.Error()
		return reply, err
	}
	reading, err := c.send(ctx, message, record)
	if err != nil {
		record.Error = err.Error()
		return reply, err
	}
	record.ServedBy, record.Text, record.Reasoning = reading.ServedBy, reading.Text, reading.Reasoning
	record.Requests, record.Finish, record.RawFinish = reading.Requests, reading.Finish, reading.RawFinish
	reply.Turn.Model = reading.Turn
	return reply, nil
}

// send tries a message until it is answered or hopeless, and notes the tries, their time and their spend in record.
func (c *Client) send(ctx context.Context, message Message, record *trajectory.ModelCall) (Reading, error) {
	defer func(start time.Time) { record.Waited = time.Since(start) - record.Duration }(time.Now())
	var (
		patience = c.policy.maxWait
		delay    time.Duration
		last     = &setback{problem: Throttled, reason: "other calls were told to wait"}
	)
	for tries := 1; ; tries++ {
		if err := c.gate.enter(ctx, delay, &patience); errors.Is(err, errPausedTooLong) {
			return Reading{}, c.explain(last.problem, fmt.Sprintf("%s (gave up, as max_wait is %v)", last.reason, c.policy.maxWait), last.remedy)
		} else if err != nil {
			return Reading{}, err
		}
		if tries > 1 {
			record.Retried = append(record.Retried, last.reason)
		}
		try := c.try(ctx, message)
		record.Spend, record.RawUsage = record.Spend.Plus(c.spend(try)), try.reading.Meter.Raw
		if try.answered() {
			record.Duration = try.took
		}

		var err error
		if last = try.setback; last != nil {
			patience -= try.took
			delay, err = c.backOff(ctx, last, tries)
		}
		c.gate.leave() // only now, so that the next in line learns of the back-off
		if last == nil || err != nil {
			return try.reading, err
		}
	}
}

// backOff returns the delay before a call's next try, or the error that ends the call.
// What concerns the whole provider it passes on to the other calls.
func (c *Client) backOff(ctx context.Context, s *setback, tries int) (time.Duration, error) {
	if ctx.Err() != nil {
		return 0, context.Cause(ctx)
	}
	if s.problem == QuotaSpent {
		err := c.explain(s.problem, s.reason, s.remedy)
		c.gate.exhaust(err)
		return 0, err
	}
	step := min(500*time.Millisecond<<min(tries-1, 6), 30*time.Second)
	delay := max(s.hint, step-rand.N(step/4))
	if s.busy {
		c.gate.pause(min(delay, c.policy.maxWait))
	}
	switch {
	case tries < s.tries:
		return delay, nil
	case tries > 1:
		return 0, c.explain(s.problem, fmt.Sprintf("%s (after %d tries)", s.reason, tries), s.remedy)
	default:
		return 0, c.explain(s.problem, s.reason, s.remedy)
	}
}

func (c *Client) explain(problem Problem, reason, remedy string) *Error {
	message := fmt.Sprintf("%s: %s: %s", c.name, problem, reason)
	if remedy != "" {
		message += "; " + remedy
	}
	return &Error{Problem: problem, Message: message}
}

func (c *Client) spend(t try) trajectory.Spend {
	meter := t.reading.Meter
	spend := trajectory.Spend{Usage: meter.Usage}
	if !meter.Final && (t.setback == nil || !t.setback.free) {
		spend.Unmetered = 1
	}
	switch {
	case meter.USD != nil:
		spend.USD = *meter.USD
	case len(c.tariff) > 0:
		spend.USD = c.tariff.cost(meter.Usage, t.start)
	case meter.Usage.Total() > 0:
		spend.Unpriced = 1
	}
	return spend
}
