package report

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/plain"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
)

// How many lines of a text are shown.
const (
	shortQuote = 30
	longQuote  = 120
)

// quote writes untrusted text beside a bar, so that it cannot pass for part of the report, and without
// its middle if it is longer than limit. If style is not nil, it chooses the style of each line of text.
func (p *page) quote(text string, limit int, style func(line string) func(string) string) {
	const margin = indent + indent + "│ "
	text = strings.TrimRight(strings.ReplaceAll(plain.Text(text), "\t", "    "), "\n")
	type row struct{ text, source string }
	var rows []row
	for line := range strings.Lines(text) {
		for part := range strings.SplitSeq(wrap(strings.TrimSuffix(line, "\n"), pageWidth-len([]rune(margin))), "\n") {
			rows = append(rows, row{part, line})
		}
	}
	write := func(rows []row) {
		for _, r := range rows {
			if style != nil {
				r.text = style(r.source)(r.text)
			}
			p.line(dim(margin) + r.text)
		}
	}
	if cut := len(rows) - limit; cut > 1 {
		write(rows[:limit/2])
		p.line(indent + indent + dim(fmt.Sprintf("⋮ %d more lines, in `trialbox show --json`", cut)))
		rows = rows[limit/2+cut:]
	}
	write(rows)
}

// said writes a label and, below it, untrusted text. With no text it writes nothing.
func (p *page) said(label, text string, limit int) {
	if strings.TrimSpace(text) != "" {
		p.line(indent + label)
		p.quote(text, limit, nil)
	}
}

func (p *page) trajectory(instruction string, events []trajectory.Event) {
	if len(events) > 0 && events[0].Message != nil && events[0].Message.Role == trajectory.User {
		instruction, events = events[0].Message.Text, events[1:]
	}
	p.heading("Instruction", "")
	p.quote(instruction, longQuote, nil)

	toolCalls := map[int]int{} // by step
	for _, e := range events {
		if e.ToolCall != nil {
			toolCalls[e.Step]++
		}
	}
	step := 0
	for _, e := range events {
		if e.Step != step && e.End == nil {
			step = e.Step
			p.heading(fmt.Sprint("Step ", step), "at "+duration(e.At))
		}
		switch {
		case e.Prompt != nil:
			p.prompt(e.Prompt)
		case e.Message != nil:
			p.said(name(string(e.Message.Role))+" says", e.Message.Text, longQuote)
		case e.ModelCall != nil:
			p.modelCall(e.ModelCall, toolCalls[e.Step])
		case e.ToolCall != nil:
			p.toolCall(e.ToolCall)
		case e.Log != nil:
			p.said(dim("standard error"), e.Log.Text, shortQuote)
		case e.End != nil:
			p.heading("End", "at "+duration(e.At))
			p.fact("stop", string(e.End.Stop))
			p.fact("fault", string(e.End.Fault))
			p.fact("detail", e.End.Detail)
		}
	}
}

func (p *page) prompt(prompt *trajectory.Prompt) {
	p.said(dim("system prompt"), prompt.System, shortQuote)
	var tools []string
	for _, tool := range prompt.Tools {
		tools = append(tools, tool.Name)
	}
	p.fact("tools", strings.Join(tools, ", "))
}

// modelCall leaves out the first toolCalls requests, which are shown with their results.
func (p *page) modelCall(call *trajectory.ModelCall, toolCalls int) {
	notes := []string{name(call.Model), duration(call.Duration), "tokens " + tokens(call.Spend), "cost " + Cost(call.Spend)}
	if call.Waited > 0 {
		notes = append(notes, "waited "+duration(call.Waited))
	}
	p.line(indent + dim(strings.Join(notes, ", ")))
	for _, problem := range call.Retried {
		p.fact("retried", problem)
	}
	p.said(dim("reasoning"), call.Reasoning, shortQuote)
	p.said("agent says", call.Text, longQuote)
	for _, request := range call.Requests[min(toolCalls, len(call.Requests)):] {
		p.line(indent + bold(name(request.Name)) + "  " + dim("asked for, and not run here"))
		p.quote(arguments(request.Arguments), longQuote, nil)
	}
	if call.Finish != "" && call.Finish != trajectory.FinishComplete {
		p.fact("finish", fmt.Sprintf("%s (%s)", call.Finish, call.RawFinish))
	}
	p.fact("error", call.Error)
}

func (p *page) toolCall(call *trajectory.ToolCall) {
	p.line(indent + bold(name(call.Name)))
	p.quote(arguments(call.Arguments), longQuote, nil)

	label, notes := "output", duration(call.Duration)
	switch {
	case call.Failed:
		label = red("failed")
	case call.Output == "":
		label = "no output"
	}
	if call.Truncated {
		notes += ", cut from " + task.Size(call.Bytes).String()
	}
	p.line(indent + label + "  " + dim(notes))
	p.quote(call.Output, shortQuote, nil)
}

// arguments undoes the quoting of a JSON object's text values, and drops the name of a lone one.
// Anything else is returned as it was written.
func arguments(written string) string {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(written), &fields) != nil || len(fields) == 0 {
		return written
	}
	var short, long []string
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		value := string(fields[key])
		if json.Unmarshal(fields[key], &value) == nil && len(fields) == 1 {
			return value
		}
		if strings.Contains(value, "\n") {
			long = append(long, key+":\n"+strings.TrimSuffix(value, "\n"))
		} else {
			short = append(short, key+": "+value)
		}
	}
	return strings.Join(append(short, long...), "\n")
}
