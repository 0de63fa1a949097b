package model

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"
	"time"
)

const (
	maxErrorBody = 64 << 10
	drainTime    = 100 * time.Millisecond // for the end of a body to follow its end marker
)

// A try is one exchange with a provider.
type try struct {
	start   time.Time
	took    time.Duration
	reading Reading
	setback *setback // nil if the reading is a whole reply
}

// answered reports whether the try's result, good or bad, is the agent's own.
func (t try) answered() bool {
	return t.setback == nil || t.setback.problem == Overflow || t.setback.problem == Unparsable
}

// A replyBody is a response's body as a try reads it.
type replyBody interface {
	io.Reader
	// drain reads the little that may follow the reply's end.
	drain()
}

// A plainBody is read by its dialect alone.
type plainBody struct{ io.Reader }

func (b plainBody) drain() { _, _ = io.CopyN(io.Discard, b, maxErrorBody) }

func untapped(_ *http.Response, body io.Reader) replyBody { return plainBody{body} }

func (c *Client) try(ctx context.Context, message Message, tap func(*http.Response, io.Reader) replyBody) try {
	t := try{start: time.Now()}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	// Keep-alives defeat an idle deadline, so there is a total one too.
	total := time.AfterFunc(c.policy.timeout, func() { cancel(fmt.Errorf("no whole reply within the timeout of %v", c.policy.timeout)) })
	defer total.Stop()
	idle := time.AfterFunc(c.policy.idle, func() { cancel(fmt.Errorf("silent for the idle_timeout of %v", c.policy.idle)) })
	defer idle.Stop()

	resp, err := c.post(ctx, message)
	if err != nil {
		t.took, t.setback = time.Since(t.start), c.broken(ctx, err)
		return t
	}
	defer resp.Body.Close()
	body := tap(resp, watchedReader{resp.Body, idle, c.policy.idle})
	t.reading, t.setback = c.read(ctx, resp, body)
	t.took = time.Since(t.start)

	// A connection is used again only if its body was read to the end.
	total.Reset(drainTime)
	body.drain()
	return t
}

// post uses the transport directly, which follows no redirect: a key goes only to the host that the user named.
func (c *Client) post(ctx context.Context, message Message) (*http.Response, error) {
	path, query, _ := strings.Cut(message.Path, "?")
	address := c.address.JoinPath(path)
	address.User, address.RawQuery = nil, strings.Trim(address.RawQuery+"&"+query, "&")
	req, err := http.NewRequestWithContext(ctx, cmp.Or(message.Method, http.MethodPost), address.String(), bytes.NewReader(message.Body))
	if err != nil {
		return nil, err
	}
	req.Header = c.header(message)
	req.Close = !c.keepsAlive.Load()
	resp, err := c.transport.RoundTrip(req)
	if err == nil {
		// llama.cpp offers to keep a connection, and hangs up after a stream. A request sent just then is lost.
		c.keepsAlive.Store(resp.Header.Get("Server") != "llama.cpp")
	}
	return resp, err
}

func (c *Client) read(ctx context.Context, resp *http.Response, body io.Reader) (Reading, *setback) {
	if resp.StatusCode != http.StatusOK {
		text, _ := io.ReadAll(io.LimitReader(body, maxErrorBody)) // the status is news enough
		return Reading{}, c.refused(resp, ParseFailure(resp.StatusCode, string(text)))
	}
	reading, err := c.dialect.Read(body, streams(resp))
	switch failure, reported := errors.AsType[*Failure](err); {
	case reported:
		return reading, c.refused(resp, failure)
	case err != nil && mediaType(resp) == "text/html":
		return reading, c.misdirected("the reply is a web page")
	case err != nil:
		return reading, c.broken(ctx, err)
	}
	return reading, nil
}

func mediaType(resp *http.Response) string {
	name, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type"))
	return name
}

func streams(resp *http.Response) bool {
	return resp.StatusCode == http.StatusOK && mediaType(resp) == "text/event-stream"
}

// A watchedReader sets off an alarm if a read takes too long. The time between reads is not the server's.
type watchedReader struct {
	io.Reader
	alarm *time.Timer
	limit time.Duration
}

func (r watchedReader) Read(p []byte) (int, error) {
	r.alarm.Reset(r.limit)
	defer r.alarm.Stop()
	return r.Reader.Read(p)
}
