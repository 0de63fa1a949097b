// Package modeltest is a scripted model server for tests and benchmarks.
// It speaks OpenAI Chat Completions and Responses, Anthropic Messages and Gemini, streamed or not, as each request asks.
// It shares no wire code with the clients that it tests.
package modeltest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"time"

	"github.com/trialbox/trialbox/internal/trajectory"
)

// A Request is what a client asked, in terms common to the APIs.
type Request struct {
	Model       string
	System      string
	Instruction string   // the first user text, or the first text to embed
	LastUser    string   // the latest user text
	Turn        int      // how many model turns the conversation already holds
	Results     []string // of the tool calls in the latest model turn
	Images      []Image  // all that the conversation holds
	Tools       []string // by name
	Stream      bool

	Path   string // of the URL
	Body   []byte
	Header http.Header
}

// An Image is one that came inline.
type Image struct {
	MediaType string `json:"media_type"`
	Data      []byte `json:"data"`
}

// A Reply is what the server does about a request. The zero value is an empty turn with no usage.
type Reply struct {
	Text      string            `json:"text,omitempty"`
	Reasoning string            `json:"reasoning,omitempty"`
	Calls     []Call            `json:"calls,omitempty"`
	Usage     *trajectory.Usage `json:"usage,omitempty"`  // nil reports none
	Finish    trajectory.Finish `json:"finish,omitempty"` // complete if empty; a word that the API has no match for is sent as it is
	Delay     time.Duration     `json:"delay,omitempty"`  // before the first byte; in JSON, text such as "2s"

	Status int               `json:"status,omitempty"` // if set, the reply is this status and Body
	Body   string            `json:"body,omitempty"`
	Header map[string]string `json:"header,omitempty"`
	Cut    bool              `json:"cut,omitempty"`   // end the reply before its finish, final usage and end marker
	Error  string            `json:"error,omitempty"` // report a server error with this message inside a 200
}

// A Call is a tool call that the model makes.
type Call struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"` // sent as written, so it may be broken; Gemini then reports a malformed call
}

// UnmarshalJSON reads a reply whose delay is written as text.
func (r *Reply) UnmarshalJSON(data []byte) (err error) {
	type fields Reply
	written := struct {
		*fields
		Delay string `json:"delay"`
	}{fields: (*fields)(r)}
	if err := json.Unmarshal(data, &written); err != nil {
		return err
	}
	r.Delay, err = time.ParseDuration(cmp.Or(written.Delay, "0"))
	return err
}
