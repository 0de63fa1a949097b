package model

// A Problem is what went wrong with a call, told apart by what the caller should do.
type Problem string

// The problems. Only the first two are worth another try.
const (
	Throttled   Problem = "throttled"         // too many requests for now
	Unavailable Problem = "unavailable"       // a server error, a broken connection or an unfinished stream
	Rejected    Problem = "rejected"          // this request is unacceptable
	Denied      Problem = "denied"            // a bad key or an unknown model: no request can succeed
	QuotaSpent  Problem = "quota spent"       // no request can succeed until somebody pays or the day ends
	Overflow    Problem = "context overflow"  // the agent's doing: the conversation is too long
	Unparsable  Problem = "unparsable output" // the agent's doing: the server could not read its model's tool call
)

// An Error is a call that got no usable reply.
type Error struct {
	Problem Problem
	Message string // names the provider, and ends with the remedy if there is one
}

func (e *Error) Error() string { return e.Message }
