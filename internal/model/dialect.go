package model

import (
	"encoding/json"
	"io"
	"net/http"

	"github.com/trialbox/trialbox/internal/trajectory"
)

// A Dialect is one model API's wire format. It holds no state and knows nothing of connections, retries or prices.
type Dialect interface {
	// Encode writes a request that asks for a stream.
	Encode(target Target, req Request) (Message, error)
	// Authorize adds a key to a request's headers.
	Authorize(header http.Header, key string)
	// Read reads the body of a successful response, as server-sent events or as one JSON value.
	// An error that the server reports in it is a [*Failure]. With any error, the reading holds the usage seen so far.
	Read(body io.Reader, stream bool) (Reading, error)
	// Classify says what a failure means for the caller.
	Classify(failure *Failure) Problem
}

// A Target is the model that a request is written for.
type Target struct {
	Model          string // the provider's name for it
	MaxTokensField string // see [Provider]
}

// A Message is a request as it is sent, less the provider's address and credentials.
type Message struct {
	Method string // POST if empty
	Path   string // below the base URL; it may end in a query
	Header http.Header
	Body   []byte
}

// A Reading is what a dialect found in a reply.
type Reading struct {
	ServedBy  string
	Text      string
	Reasoning string
	Requests  []trajectory.ToolRequest
	Finish    trajectory.Finish
	RawFinish string
	Turn      json.RawMessage // see [Turn.Model]
	Meter     Meter
}

func (r Reading) fill(record *trajectory.ModelCall) {
	record.ServedBy, record.Text, record.Reasoning = r.ServedBy, r.Text, r.Reasoning
	record.Requests, record.Finish, record.RawFinish = r.Requests, r.Finish, r.RawFinish
}

// A Meter is a server's account of one try.
type Meter struct {
	Usage trajectory.Usage
	Final bool            // if false, Usage is only a lower bound
	USD   *float64        // the cost, if the server states it
	Raw   json.RawMessage // the server's usage object
}
