package modeltest

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/trialbox/trialbox/internal/trajectory"
)

// anthropic is Anthropic Messages.
type anthropic struct{}

type anthropicRequest struct {
	Model     string
	Stream    bool
	MaxTokens int `json:"max_tokens"`
	System    content
	Tools     []struct {
		Name, Description string
		Schema            json.RawMessage `json:"input_schema"`
	}
	Messages []struct {
		Role    string
		Content content
	}
}

// signature binds a thinking block to the system prompt, the tools and the n messages before it.
// Cache breakpoints and earlier thinking are no part of it.
func (r anthropicRequest) signature(n int) string {
	hash := sha256.New()
	hash.Write(encode([]any{r.System, r.Tools}))
	for _, message := range r.Messages[:n] {
		for _, block := range message.Content {
			if block.Type != "thinking" {
				hash.Write(encode([]any{message.Role, block}))
			}
		}
	}
	return base64.StdEncoding.EncodeToString(hash.Sum(nil))
}

// sign returns the signature for thinking in the reply to a request.
func (anthropic) sign(req Request) string {
	var wire anthropicRequest
	_ = json.Unmarshal(req.Body, &wire) // read has accepted it
	return wire.signature(len(wire.Messages))
}

func (a anthropic) read(body []byte) (Request, error) {
	var wire anthropicRequest
	if err := json.Unmarshal(body, &wire); err != nil {
		return Request{}, err
	}
	if wire.MaxTokens < 1 {
		return Request{}, errors.New("max_tokens is required")
	}
	c := conversation{Request: Request{Model: wire.Model, Stream: wire.Stream, System: wire.System.text()}}
	for _, tool := range wire.Tools {
		c.Tools = append(c.Tools, tool.Name)
	}
	for i, message := range wire.Messages {
		if err := a.readMessage(&c, message.Role, message.Content); err != nil {
			return Request{}, fmt.Errorf("messages.%d: %w", i, err)
		}
		for _, block := range message.Content {
			if block.Type == "thinking" && block.Signature != wire.signature(i) {
				return Request{}, fmt.Errorf("messages.%d: invalid signature in thinking block: what came before it has changed", i)
			}
		}
	}
	return c.Request, c.settled()
}

func (anthropic) readMessage(c *conversation, role string, blocks content) (err error) {
	if len(blocks) == 0 {
		return errors.New("content is empty")
	}
	c.see(blocks)
	var ids []string
	for _, block := range blocks {
		switch {
		case block.Type == "text" && strings.TrimSpace(block.Text) == "":
			err = errors.New("a text block is blank")
		case block.Type == "thinking" && (block.Thinking == nil || block.Signature == ""):
			err = errors.New("a thinking block lacks its text or its signature")
		case block.Type == "tool_use" && !strings.HasPrefix(string(block.Input), "{"):
			err = errors.New("a tool's input is not an object")
		case block.Type == "tool_use":
			ids = append(ids, block.ID)
		case block.Type == "tool_result":
			err = c.result(block.ToolUseID, block.Content.text())
		case block.Type == "text" && role == "user":
			err = c.user(block.Text)
		}
		if err != nil {
			return err
		}
	}
	if role == "assistant" {
		return c.model(ids)
	}
	return c.settled()
}

func (a anthropic) whole(req Request, reply Reply) object {
	blocks := []object{}
	if reply.Reasoning != "" {
		blocks = append(blocks, object{"type": "thinking", "thinking": reply.Reasoning, "signature": a.sign(req)})
	}
	if reply.Text != "" {
		blocks = append(blocks, object{"type": "text", "text": reply.Text})
	}
	for i, call := range reply.Calls {
		input := json.RawMessage(call.Arguments)
		if !json.Valid(input) {
			input = json.RawMessage("{}") // only a stream can carry broken arguments
		}
		blocks = append(blocks, object{"type": "tool_use", "id": callID(req, i), "name": call.Name, "input": input})
	}
	return object{
		"id": newID("msg", req), "type": "message", "role": "assistant", "model": req.Model,
		"content": blocks, "stop_reason": a.finish(reply), "stop_sequence": nil, "usage": a.usage(reply.Usage),
	}
}

func (a anthropic) stream(w io.Writer, req Request, reply Reply) {
	send := func(kind string, event object) {
		event["type"] = kind
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, encode(event))
	}
	index := 0
	block := func(start object, kind, field, text string, more ...object) {
		send("content_block_start", object{"index": index, "content_block": start})
		for _, piece := range halves(text) {
			send("content_block_delta", object{"index": index, "delta": object{"type": kind, field: piece}})
		}
		for _, delta := range more {
			send("content_block_delta", object{"index": index, "delta": delta})
		}
		send("content_block_stop", object{"index": index})
		index++
	}

	start, end := a.whole(req, Reply{}), object{"delta": object{"stop_reason": a.finish(reply), "stop_sequence": nil}}
	start["stop_reason"] = nil
	if reply.Usage != nil {
		soFar := *reply.Usage
		soFar.Output = min(soFar.Output, 1)
		start["usage"], end["usage"] = a.usage(&soFar), object{"output_tokens": reply.Usage.Output}
	}
	send("message_start", object{"message": start})
	if reply.Reasoning != "" {
		block(object{"type": "thinking", "thinking": "", "signature": ""}, "thinking_delta", "thinking", reply.Reasoning,
			object{"type": "signature_delta", "signature": a.sign(req)})
	}
	if reply.Text != "" {
		block(object{"type": "text", "text": ""}, "text_delta", "text", reply.Text)
	}
	for i, call := range reply.Calls {
		block(object{"type": "tool_use", "id": callID(req, i), "name": call.Name, "input": object{}},
			"input_json_delta", "partial_json", call.Arguments)
	}
	switch {
	case reply.Error != "":
		send("error", a.failure("api_error", reply.Error))
	case !reply.Cut:
		send("message_delta", end)
		send("message_stop", object{})
	}
}

func (anthropic) failure(kind, message string) object {
	return object{"type": "error", "error": object{"type": kind, "message": message}}
}

func (anthropic) finish(reply Reply) string {
	switch cmp.Or(reply.Finish, trajectory.FinishComplete) {
	case trajectory.FinishComplete:
		if len(reply.Calls) > 0 {
			return "tool_use"
		}
		return "end_turn"
	case trajectory.FinishLength:
		return "max_tokens"
	case trajectory.FinishRefused:
		return "refusal"
	case trajectory.FinishPaused:
		return "pause_turn"
	default:
		return string(reply.Finish)
	}
}

func (anthropic) usage(u *trajectory.Usage) object {
	if u == nil {
		return nil
	}
	return object{
		"input_tokens": u.Fresh, "output_tokens": u.Output,
		"cache_read_input_tokens": u.CacheRead, "cache_creation_input_tokens": u.CacheWrite + u.CacheWriteLong,
		"cache_creation":        object{"ephemeral_5m_input_tokens": u.CacheWrite, "ephemeral_1h_input_tokens": u.CacheWriteLong},
		"output_tokens_details": object{"thinking_tokens": u.Reasoning},
	}
}
