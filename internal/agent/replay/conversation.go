package replay

import (
	"strings"

	"github.com/trialbox/trialbox/internal/trajectory"
)

// A Conversation is what a recording tells of the task that it could become.
type Conversation struct {
	Task    string   // its task's id, or else its file's name
	Opening string   // what the user said before the agent's first turn
	Replies []string // the user's later turns
	Calls   []trajectory.ToolRequest
	Answer  string // the last that the agent said to the user
}

// Conversations reads a file or a folder of recordings, which need not name their tasks.
func Conversations(path string) ([]Conversation, error) {
	l := loader{taskOptional: true}
	recordings, err := l.load("", path)
	conversations := make([]Conversation, len(recordings))
	for i, r := range recordings {
		conversations[i] = r.conversation()
	}
	return conversations, err
}

func (r *recording) conversation() Conversation {
	c := Conversation{Task: r.Names[len(r.Names)-1], Opening: strings.Join(r.Opening, "\n\n")}
	for _, t := range r.Turns {
		for _, made := range t.Calls {
			c.Calls = append(c.Calls, made.ToolRequest)
		}
		if len(t.Calls) == 0 {
			c.Answer = t.Text
		}
		if len(t.Heard) > 0 {
			c.Replies = append(c.Replies, strings.Join(t.Heard, "\n\n"))
		}
	}
	return c
}
