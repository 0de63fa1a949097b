package diagnosis

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/check"
	"github.com/trialbox/trialbox/internal/trajectory"
)

// Bounds on what a model is given, which come to under 60 KB of text.
const (
	maxEntries   = 40
	maxChecks    = 8
	maxEntryText = 600  // bytes
	maxTaskText  = 4000 // bytes
)

// A brief is a failed trial as a model reads it.
type brief struct {
	Task         string        `json:"task"`
	Trajectory   []entry       `json:"trajectory"`
	LeftOut      int           `json:"entries_left_out,omitempty"`
	Answer       string        `json:"answer"`
	FailedChecks []failedCheck `json:"failed_checks"`
}

type entry struct {
	Step      int    `json:"step"`
	User      string `json:"user_says,omitempty"`
	Reasoning string `json:"agent_thinks,omitempty"`
	Agent     string `json:"agent_says,omitempty"`
	Tool      string `json:"tool,omitempty"`
	Arguments string `json:"arguments,omitempty"`
	Output    string `json:"output,omitempty"`
	Failed    bool   `json:"failed,omitempty"`
}

type failedCheck struct {
	Name    string `json:"name"`
	Message string `json:"message"`
}

func newBrief(evidence *check.Evidence, checks []check.Result) brief {
	b := brief{Task: ends(evidence.Task.Instruction, maxTaskText), Answer: ends(evidence.Answer, maxEntryText)}
	for _, event := range evidence.Events {
		if e := entryOf(event); e.Step > 0 && e != (entry{Step: e.Step}) {
			b.Trajectory = append(b.Trajectory, e)
		}
	}
	if b.LeftOut = max(len(b.Trajectory)-maxEntries, 0); b.LeftOut > 0 {
		b.Trajectory = slices.Delete(b.Trajectory, maxEntries/2, maxEntries/2+b.LeftOut)
	}
	for _, c := range checks {
		if decisive(c) && len(b.FailedChecks) < maxChecks {
			b.FailedChecks = append(b.FailedChecks, failedCheck{ends(c.Name, 2*maxName), ends(c.Message, maxEntryText/2)})
		}
	}
	return b
}

func entryOf(event trajectory.Event) entry {
	e := entry{Step: event.Step}
	switch {
	case event.Message != nil && event.Message.Role == trajectory.User:
		e.User = ends(event.Message.Text, maxEntryText)
	case event.Message != nil:
		e.Agent = ends(event.Message.Text, maxEntryText)
	case event.ModelCall != nil:
		e.Reasoning, e.Agent = ends(event.ModelCall.Reasoning, maxEntryText), ends(event.ModelCall.Text, maxEntryText)
	case event.ToolCall != nil:
		c := event.ToolCall
		e.Tool, e.Arguments, e.Output, e.Failed = ends(c.Name, maxName), ends(c.Arguments, maxEntryText), ends(c.Output, maxEntryText), c.Failed
	}
	return e
}

func (b brief) hasStep(step int) bool {
	return slices.ContainsFunc(b.Trajectory, func(e entry) bool { return e.Step == step })
}

// String gives JSON, out of which nothing that the agent wrote can break.
func (b brief) String() string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(b) // text and counts always encode
	return out.String()
}

// ends leaves out the middle of a text of more than limit bytes.
func ends(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit/2]+"\n…\n"+text[len(text)-limit/2:], "")
}
