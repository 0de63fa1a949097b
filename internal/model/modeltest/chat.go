package modeltest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/trialbox/trialbox/internal/trajectory"
)

// chat is OpenAI Chat Completions.
type chat struct{}

func (chat) read(body []byte) (Request, error) {
	var wire struct {
		Model    string
		Stream   bool
		Tools    []struct{ Function struct{ Name string } }
		Messages []struct {
			Role    string
			Content content
			Calls   []struct{ ID string } `json:"tool_calls"`
			CallID  string                `json:"tool_call_id"`
		}
	}
	err := json.Unmarshal(body, &wire)
	if err != nil {
		return Request{}, err
	}
	c := conversation{Request: Request{Model: wire.Model, Stream: wire.Stream}}
	for _, tool := range wire.Tools {
		c.Tools = append(c.Tools, tool.Function.Name)
	}
	for _, message := range wire.Messages {
		switch message.Role {
		case "system", "developer":
			c.System += message.Content.text()
		case "user":
			c.see(message.Content)
			err = c.user(message.Content.text())
		case "tool":
			if slices.ContainsFunc(message.Content, func(b block) bool { return b.Type == "image_url" }) {
				return Request{}, errors.New("only a user message can hold an image")
			}
			err = c.result(message.CallID, message.Content.text())
		case "assistant":
			var ids []string
			for _, call := range message.Calls {
				ids = append(ids, call.ID)
			}
			err = c.model(ids)
		default:
			err = fmt.Errorf("unknown role %q", message.Role)
		}
		if err != nil {
			return Request{}, err
		}
	}
	return c.Request, c.settled()
}

func (c chat) whole(req Request, reply Reply) object {
	message := object{"role": "assistant", "content": reply.Text}
	if reply.Reasoning != "" {
		message["reasoning_content"] = reply.Reasoning
	}
	var calls []object
	for i, call := range reply.Calls {
		calls = append(calls, object{"id": callID(req, i), "type": "function", "function": call})
		message["tool_calls"] = calls
	}
	return object{
		"id": newID("chatcmpl", req), "object": "chat.completion", "created": created, "model": req.Model, "usage": c.usage(reply.Usage),
		"choices": []object{{"index": 0, "message": message, "finish_reason": c.finish(reply)}},
	}
}

func (c chat) stream(w io.Writer, req Request, reply Reply) {
	id := newID("chatcmpl", req)
	send := func(choices []object, usage object) {
		chunk := object{"id": id, "object": "chat.completion.chunk", "created": created, "model": req.Model, "choices": choices, "usage": usage}
		fmt.Fprintf(w, "data: %s\n\n", encode(chunk))
	}
	delta := func(delta object) { send([]object{{"index": 0, "delta": delta, "finish_reason": nil}}, nil) }

	delta(object{"role": "assistant", "content": ""})
	for _, piece := range halves(reply.Reasoning) {
		delta(object{"reasoning_content": piece})
	}
	for _, piece := range halves(reply.Text) {
		delta(object{"content": piece})
	}
	for i, call := range reply.Calls {
		delta(object{"tool_calls": []object{{"index": i, "id": callID(req, i), "type": "function", "function": Call{Name: call.Name}}}})
		for _, piece := range halves(call.Arguments) {
			delta(object{"tool_calls": []object{{"index": i, "function": object{"arguments": piece}}}})
		}
	}
	switch {
	case reply.Error != "":
		fmt.Fprintf(w, "data: %s\n\n", encode(c.failure("server_error", reply.Error)))
	case !reply.Cut:
		send([]object{{"index": 0, "delta": object{}, "finish_reason": c.finish(reply)}}, nil)
		if reply.Usage != nil {
			send([]object{}, c.usage(reply.Usage))
		}
		fmt.Fprint(w, "data: [DONE]\n\n")
	}
}

func (chat) failure(kind, message string) object {
	return object{"error": object{"type": kind, "message": message, "code": nil}}
}

func (chat) finish(reply Reply) string {
	switch cmp.Or(reply.Finish, trajectory.FinishComplete) {
	case trajectory.FinishComplete:
		if len(reply.Calls) > 0 {
			return "tool_calls"
		}
		return "stop"
	case trajectory.FinishRefused:
		return "content_filter"
	default:
		return string(reply.Finish)
	}
}

func (chat) usage(u *trajectory.Usage) object {
	if u == nil {
		return nil
	}
	return object{
		"prompt_tokens": u.Input(), "completion_tokens": u.Output, "total_tokens": u.Total(),
		"prompt_tokens_details":     object{"cached_tokens": u.CacheRead, "cache_write_tokens": u.CacheWrite + u.CacheWriteLong},
		"completion_tokens_details": object{"reasoning_tokens": u.Reasoning},
	}
}
