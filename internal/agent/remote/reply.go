package remote

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/model/chat"
)

const (
	maxReply     = 32 << 20
	maxComplaint = 64 << 10
)

// A reply is what a service said in one turn.
type reply struct {
	text    string
	session any // a string or other JSON; nil if the reply has none
}

func (s settings) read(resp *http.Response) (reply, error) {
	mediaType, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type")) // many services send none
	streamed := mediaType == "text/event-stream"
	switch {
	case resp.StatusCode >= http.StatusBadRequest:
		body, _ := io.ReadAll(io.LimitReader(resp.Body, maxComplaint)) // the status says enough
		return reply{}, fmt.Errorf("the service failed with %w", model.ParseFailure(resp.StatusCode, string(body)))
	case resp.StatusCode >= http.StatusMultipleChoices:
		return reply{}, fmt.Errorf("the service redirects to %q (HTTP %d); if that is the agent, give that URL", resp.Header.Get("Location"), resp.StatusCode)
	case s.speaksChat():
		return readChat(resp.Body, streamed)
	case streamed:
		return reply{}, errors.New("the reply is a stream of events, which is read only from Chat Completions; ask for a whole reply in request")
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReply+1))
	switch {
	case err != nil:
		return reply{}, fmt.Errorf("the reply broke off: %w", err)
	case len(body) > maxReply:
		return reply{}, fmt.Errorf("the reply is too large (over %d MiB)", maxReply>>20)
	}
	return s.pick(strings.TrimPrefix(string(body), "\uFEFF"))
}

// readChat leaves out the usage that a service reports, which may be of only some of its model calls.
func readChat(body io.Reader, streamed bool) (reply, error) {
	reading, err := chat.Dialect{}.Read(body, streamed)
	switch {
	case err != nil:
		return reply{}, fmt.Errorf("the service gave no chat completion: %w", err)
	case reading.Text == "" && len(reading.Requests) > 0:
		return reply{}, fmt.Errorf("the service asked for a call of %q instead of answering; it must run its own tools", reading.Requests[0].Name)
	}
	return reply{text: reading.Text}, nil
}

// pick finds the answer and the session where the settings say that they are.
func (s settings) pick(body string) (reply, error) {
	said := reply{text: body}
	if s.Answer == "" && s.Session == "" {
		return said, nil
	}
	if !json.Valid([]byte(body)) {
		return said, fmt.Errorf("the reply is not JSON: %s", body)
	}
	if s.Answer != "" {
		answer := gjson.Get(body, s.Answer)
		if answer.Type == gjson.Null {
			return said, fmt.Errorf("the reply has no answer at %q: %s", s.Answer, body)
		}
		said.text = answer.String()
	}
	switch id := gjson.Get(body, s.Session); {
	case s.Session == "" || id.String() == "":
	case id.Type == gjson.String:
		said.session = id.Str
	default:
		said.session = json.RawMessage(id.Raw)
	}
	return said, nil
}
