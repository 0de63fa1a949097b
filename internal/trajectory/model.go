package trajectory

import (
	"encoding/json"
	"time"
)

// A ModelCall is one request to a model, with every try that it took.
type ModelCall struct {
	Model    string `json:"model"`               // PROVIDER/NAME, as asked for
	ServedBy string `json:"served_by,omitempty"` // the model that the reply names

	Path    string   `json:"path,omitempty"`    // set for a call that is not a turn, such as /v1/embeddings
	Changes []string `json:"changes,omitempty"` // each way in which the gateway altered the agent's request

	Text      string        `json:"text,omitempty"`
	Reasoning string        `json:"reasoning,omitempty"`
	Requests  []ToolRequest `json:"tool_requests,omitempty"`
	Finish    Finish        `json:"finish,omitempty"`     // empty if there was no reply
	RawFinish string        `json:"raw_finish,omitempty"` // in the provider's own word
	Error     string        `json:"error,omitempty"`      // why there was no reply

	Spend    Spend           `json:"spend"`               // over all tries
	RawUsage json.RawMessage `json:"raw_usage,omitempty"` // of the last try, as the provider gave it

	Duration time.Duration `json:"duration_ns"`         // of the try that answered: the agent's own time
	Waited   time.Duration `json:"waited_ns,omitempty"` // in queues, back-off and failed tries: the provider's time
	Retried  []string      `json:"retried,omitempty"`   // what was wrong with each earlier try
}

// A Finish says why a model ended its reply.
type Finish string

// The reasons that providers' own words are mapped to.
const (
	FinishComplete Finish = "complete" // it had said all, or is waiting for tool results
	FinishLength   Finish = "length"   // cut short: its tool requests must not be run
	FinishRefused  Finish = "refused"  // by the model or a content filter
	FinishPaused   Finish = "paused"   // it wants the turn sent back, to go on
	FinishOther    Finish = "other"
)
