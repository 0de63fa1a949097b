package trajectory

import "slices"

// Rewrite returns a copy of the event with edit applied to all text that a user, agent, tool or provider wrote.
func (e Event) Rewrite(edit func(string) string) Event {
	editAll := func(texts ...*string) {
		for _, text := range texts {
			*text = edit(*text)
		}
	}
	switch {
	case e.Prompt != nil:
		e.Prompt = new(*e.Prompt)
		e.Prompt.Tools = slices.Clone(e.Prompt.Tools)
		editAll(&e.Prompt.System)
		for i := range e.Prompt.Tools {
			editAll(&e.Prompt.Tools[i].Description)
		}
	case e.Message != nil:
		e.Message = new(*e.Message)
		editAll(&e.Message.Text)
	case e.ModelCall != nil:
		call := new(*e.ModelCall)
		e.ModelCall, call.Requests, call.Retried = call, slices.Clone(call.Requests), slices.Clone(call.Retried)
		editAll(&call.Text, &call.Reasoning, &call.Error)
		for i := range call.Requests {
			editAll(&call.Requests[i].Name, &call.Requests[i].Arguments)
		}
		for i := range call.Retried {
			editAll(&call.Retried[i])
		}
	case e.ToolCall != nil:
		e.ToolCall = new(*e.ToolCall)
		editAll(&e.ToolCall.Name, &e.ToolCall.Arguments, &e.ToolCall.Output)
		if e.ToolCall.Raw != nil {
			e.ToolCall.Raw = []byte(edit(string(e.ToolCall.Raw)))
		}
	case e.Request != nil:
		e.Request = new(*e.Request)
		editAll(&e.Request.Method, &e.Request.Address)
	case e.Connection != nil:
		e.Connection = new(*e.Connection)
		editAll(&e.Connection.Host, &e.Connection.Detail)
	case e.Injection != nil:
		e.Injection = new(*e.Injection)
		editAll(&e.Injection.Call, &e.Injection.Detail)
	case e.Recovery != nil:
		e.Recovery = new(*e.Recovery)
		editAll(&e.Recovery.Call)
	case e.Note != nil:
		e.Note = new(*e.Note)
		editAll(&e.Note.Text)
	case e.Log != nil:
		e.Log = new(*e.Log)
		editAll(&e.Log.Text)
	case e.End != nil:
		e.End = new(*e.End)
		editAll(&e.End.Detail)
	}
	return e
}
