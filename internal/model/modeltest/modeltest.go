// Package modeltest is a scripted model server for tests and benchmarks.
// It speaks OpenAI Chat Completions and Anthropic Messages, streamed or not, as each request asks.
// It shares no wire code with the clients that it tests.
package modeltest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/trialbox/trialbox/internal/trajectory"
)

// A Request is what a client asked, in terms common to the APIs.
type Request struct {
	Model       string
	System      string
	Instruction string   // the first user text
	LastUser    string   // the latest user text
	Turn        int      // how many model turns the conversation already holds
	Results     []string // of the tool calls in the latest model turn
	Tools       []string // by name
	Stream      bool

	Body   []byte
	Header http.Header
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
	Arguments string `json:"arguments"` // sent as written, so it may be broken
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

// An api is one wire format.
type api interface {
	read(body []byte) (Request, error)
	whole(Request, Reply) object
	stream(io.Writer, Request, Reply)
	failure(kind, message string) object
}

type object = map[string]any

// Handler answers each request to a path that ends in /chat/completions or /messages as script says.
// The script is called concurrently, and not at all for a request that a real server would reject,
// such as one that leaves a tool call without its result.
func Handler(script func(Request) Reply) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var api api
		switch {
		case strings.HasSuffix(r.URL.Path, "/chat/completions"):
			api = chat{}
		case strings.HasSuffix(r.URL.Path, "/messages"):
			api = anthropic{}
		default:
			http.NotFound(w, r)
			return
		}
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		w.Header().Set("Content-Type", "application/json")
		req, err := api.read(body)
		if err != nil {
			w.WriteHeader(http.StatusBadRequest)
			_, _ = w.Write(encode(api.failure("invalid_request_error", err.Error())))
			return
		}
		req.Body, req.Header = body, r.Header
		reply := script(req)
		select {
		case <-time.After(reply.Delay):
			answer(w, api, req, reply)
		case <-r.Context().Done():
		}
	})
}

func answer(w http.ResponseWriter, api api, req Request, reply Reply) {
	for name, value := range reply.Header {
		w.Header().Set(name, value)
	}
	var body []byte
	switch {
	case reply.Status != 0:
		w.WriteHeader(reply.Status)
		body = []byte(reply.Body)
	case req.Stream:
		w.Header().Set("Content-Type", "text/event-stream")
		api.stream(w, req, reply)
	case reply.Error != "":
		body = encode(api.failure("api_error", reply.Error))
	default:
		if body = encode(api.whole(req, reply)); reply.Cut {
			body = body[:len(body)/2]
		}
	}
	_, _ = w.Write(body)
}

func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // only this package's own objects come here
	}
	return data
}

// halves cuts text in two between characters, so that a client has to join it again.
func halves(text string) []string {
	if text == "" {
		return nil
	}
	runes := []rune(text)
	return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}

func callID(req Request, index int) string { return fmt.Sprintf("call_%d_%d", req.Turn+1, index+1) }
