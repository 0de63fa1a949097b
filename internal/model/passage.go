package model

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// shortestKey tells a real key from a placeholder such as "ollama", which a model may well say.
const shortestKey = 16

// A passage is a response's body on its way to a relay's recipient, by way of the dialect that reads it.
// A stream's lines go on once the dialect asks for more, which shows that it found no error and no end in them.
// All else is held, so that a bad try can be dropped.
type passage struct {
	relay *Relay
	resp  *http.Response
	body  io.Reader

	held     []byte
	lines    int   // how much of held is whole lines
	skipping bool  // the last line was withheld, and so is the blank one after it
	begun    bool  // the recipient has had something
	err      error // why no more can be held
}

func (p *passage) Read(buffer []byte) (int, error) {
	if p.lines > 0 && streams(p.resp) {
		p.send(p.lines, p.relay.client.scrubKey)
	}
	return p.take(buffer)
}

func (p *passage) take(buffer []byte) (int, error) {
	if p.err != nil {
		return 0, p.err
	}
	n, err := p.body.Read(buffer)
	if p.err = p.relay.To.Hold(n); p.err != nil {
		return 0, p.err
	}
	if end := bytes.LastIndexByte(buffer[:n], '\n'); end >= 0 {
		p.lines = len(p.held) + end + 1
	}
	p.held = append(p.held, buffer[:n]...)
	return n, err
}

func (p *passage) drain() {
	buffer := make([]byte, 512)
	for range maxErrorBody / len(buffer) {
		if _, err := p.take(buffer); err != nil {
			return
		}
	}
}

// finish sends all that is held. An error's words may quote any credential that was sent.
func (p *passage) finish(failed bool) {
	scrub := p.relay.client.scrubKey
	if failed {
		scrub = func(data []byte) []byte { return []byte(p.relay.client.scrub(string(data))) }
	}
	if streams(p.resp) {
		p.send(len(p.held), scrub)
		return
	}
	data, header := scrub(p.held), p.header()
	header.Set("Content-Length", strconv.Itoa(len(data)))
	p.relay.To.Begin(p.resp.StatusCode, header)
	p.relay.To.Send(data)
}

// send passes on the first n bytes that are held of a stream.
func (p *passage) send(n int, scrub func([]byte) []byte) {
	if !p.begun && p.relay.To.Context().Err() == nil {
		p.begun = true
		p.relay.overdue.Store(false)
		p.relay.To.Begin(p.resp.StatusCode, p.header())
	}
	p.relay.To.Send(scrub(p.without(p.held[:n])))
	p.drop(n)
}

func (p *passage) drop(n int) {
	p.held, p.lines = slices.Delete(p.held, 0, n), 0
	_ = p.relay.To.Hold(-n) // there is always room for less
}

// without returns lines, less the events that are withheld.
func (p *passage) without(lines []byte) []byte {
	if p.relay.Withhold == nil {
		return lines
	}
	kept := make([]byte, 0, len(lines))
	for line := range bytes.Lines(lines) {
		data, isData := bytes.CutPrefix(line, []byte("data:"))
		closing := p.skipping && len(bytes.TrimSpace(line)) == 0
		if p.skipping = isData && p.relay.Withhold(data); !p.skipping && !closing {
			kept = append(kept, line...)
		}
	}
	return kept
}

// header returns the response's headers, less those that belong to the connection or the provider's account.
func (p *passage) header() http.Header {
	header := EndToEnd(p.resp.Header)
	for _, name := range []string{"Set-Cookie", "Alt-Svc", "Location"} {
		header.Del(name)
	}
	for _, values := range header {
		for i, value := range values {
			values[i] = string(p.relay.client.scrubKey([]byte(value)))
		}
	}
	return header
}

// EndToEnd returns a copy of a request's or response's headers,
// without those that describe one connection, carry a credential or choose an account.
func EndToEnd(header http.Header) http.Header {
	header = header.Clone()
	for name := range strings.SplitSeq(strings.Join(header["Connection"], ","), ",") {
		header.Del(strings.TrimSpace(name))
	}
	for name := range header {
		switch lower := strings.ToLower(name); lower {
		case "connection", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade", "expect", "content-length", "accept-encoding",
			"forwarded", "x-http-method", "x-http-method-override", "x-method-override", "x-original-url", "x-rewrite-url",
			"cookie", "x-goog-user-project", "x-goog-authuser":
			delete(header, name)
		default:
			ends := func(end string) bool { return strings.HasSuffix(strings.TrimSuffix(lower, "-id"), end) }
			if strings.HasPrefix(lower, "proxy-") || strings.HasPrefix(lower, "x-forwarded-") ||
				slices.ContainsFunc([]string{"authorization", "api-key", "-organization", "-project", "-account", "-workspace"}, ends) {
				delete(header, name)
			}
		}
	}
	return header
}

// scrubKey removes the provider's key from data, which it does not change.
func (e *endpoint) scrubKey(data []byte) []byte {
	if key := []byte(e.key); len(key) >= shortestKey && bytes.Contains(data, key) {
		return bytes.ReplaceAll(data, key, []byte("[secret]"))
	}
	return data
}
