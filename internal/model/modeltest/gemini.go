package modeltest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/trajectory"
)

// gemini is Gemini's generateContent, with what a request's address says.
// A model whose name starts with gemini-2 gives its calls no id.
type gemini struct {
	model    string
	streamed bool
	array    bool // a stream is a JSON array, not events
}

// thoughtSignature is on the first call of each turn, and must come back on it.
const thoughtSignature = "c2lnbmVk"

type geminiContent struct {
	Role  string
	Parts []struct {
		Text             string
		ThoughtSignature string
		FunctionCall     *geminiCall
		FunctionResponse *geminiCall
		InlineData       *geminiData
	}
}

type geminiData struct {
	MIMEType string
	Data     []byte
}

type geminiCall struct {
	ID, Name string
	Args     map[string]json.RawMessage
	Response map[string]json.RawMessage
	Parts    []struct{ InlineData *geminiData }
}

func (c geminiContent) text() string {
	var text strings.Builder
	for _, part := range c.Parts {
		text.WriteString(part.Text)
	}
	return text.String()
}

// output is a tool's result: the text under one of the usual keys, or else all of it.
func (c geminiCall) output() string {
	for _, key := range []string{"output", "error", "content"} {
		var text string
		if json.Unmarshal(c.Response[key], &text) == nil {
			return text
		}
	}
	return string(encode(c.Response))
}

// A geminiConversation pairs results with calls by id or, failing that, by name.
type geminiConversation struct {
	conversation
	calls    []geminiCall // those with no result yet
	unsigned error        // about a call since the last user text, which is as far back as the API looks
}

func (g gemini) read(body []byte) (Request, error) {
	var wire struct {
		SystemInstruction geminiContent
		Contents          []geminiContent
		Tools             []struct{ FunctionDeclarations []struct{ Name string } }
	}
	if err := json.Unmarshal(body, &wire); err != nil {
		return Request{}, err
	}
	var c geminiConversation
	c.Request = Request{Model: g.model, Stream: g.streamed, System: wire.SystemInstruction.text()}
	for _, tool := range wire.Tools {
		for _, function := range tool.FunctionDeclarations {
			c.Tools = append(c.Tools, function.Name)
		}
	}
	for i, content := range wire.Contents {
		read := c.readUser
		if content.Role == "model" {
			read = c.readModel
		}
		if len(content.Parts) == 0 {
			return Request{}, fmt.Errorf("contents[%d]: parts must not be empty", i)
		}
		if err := read(content); err != nil {
			return Request{}, fmt.Errorf("contents[%d]: %w", i, err)
		}
	}
	return c.Request, errors.Join(c.settled(), c.unsigned)
}

func (c *geminiConversation) readModel(content geminiContent) error {
	var ids []string
	for _, part := range content.Parts {
		call := part.FunctionCall
		if call == nil {
			continue
		}
		if ids == nil && part.ThoughtSignature != thoughtSignature && part.ThoughtSignature != "skip_thought_signature_validator" {
			c.unsigned = fmt.Errorf("function call %s is missing its thought_signature", call.Name)
		}
		c.calls, ids = append(c.calls, *call), append(ids, cmp.Or(call.ID, call.Name))
	}
	return c.model(ids)
}

func (c *geminiConversation) readUser(content geminiContent) error {
	answers := false
	for _, part := range content.Parts {
		c.seeData(part.InlineData)
		result := part.FunctionResponse
		if result == nil {
			continue
		}
		for _, inner := range result.Parts {
			if strings.HasPrefix(c.Model, "gemini-2") {
				return errors.New("this model takes no parts in a function response")
			}
			c.seeData(inner.InlineData)
		}
		i := slices.IndexFunc(c.calls, func(call geminiCall) bool {
			return call.Name == result.Name && (call.ID == result.ID || call.ID == "" || result.ID == "")
		})
		if i < 0 {
			return fmt.Errorf("tool result %q answers no tool call", cmp.Or(result.ID, result.Name))
		}
		if err := c.result(cmp.Or(c.calls[i].ID, result.Name), result.output()); err != nil {
			return err
		}
		c.calls, answers = slices.Delete(c.calls, i, i+1), true
	}
	if answers {
		return c.settled()
	}
	c.unsigned = nil
	return c.user(content.text())
}

func (c *geminiConversation) seeData(inline *geminiData) {
	if inline != nil {
		c.Images = append(c.Images, Image{inline.MIMEType, inline.Data})
	}
}

// parts returns a reply's parts, with its texts cut up by split, and its finish reason.
func (g gemini) parts(req Request, reply Reply, split func(string) []string) (parts []object, finish string) {
	for _, piece := range split(reply.Reasoning) {
		parts = append(parts, object{"text": piece, "thought": true})
	}
	for _, piece := range split(reply.Text) {
		parts = append(parts, object{"text": piece})
	}
	for i, call := range reply.Calls {
		args := json.RawMessage(cmp.Or(call.Arguments, "{}"))
		if json.Unmarshal(args, &struct{}{}) != nil {
			return nil, "MALFORMED_FUNCTION_CALL"
		}
		function := object{"name": call.Name, "args": args}
		if !strings.HasPrefix(g.model, "gemini-2") {
			function["id"] = callID(req, i)
		}
		part := object{"functionCall": function}
		if i == 0 {
			part["thoughtSignature"] = thoughtSignature
		}
		parts = append(parts, part)
	}
	return parts, g.finish(reply)
}

func (g gemini) chunk(id string, parts []object, finish string, usage *trajectory.Usage) object {
	candidate := object{"index": 0, "content": object{"role": "model", "parts": append([]object{}, parts...)}}
	if finish != "" {
		candidate["finishReason"] = finish
	}
	chunk := object{"responseId": id, "modelVersion": g.model, "candidates": []object{candidate}}
	if u := usage; u != nil {
		chunk["usageMetadata"] = object{
			"promptTokenCount": u.Input(), "cachedContentTokenCount": u.CacheRead,
			"candidatesTokenCount": u.Output - u.Reasoning, "thoughtsTokenCount": u.Reasoning, "totalTokenCount": u.Total(),
		}
	}
	return chunk
}

func (g gemini) whole(req Request, reply Reply) object {
	parts, finish := g.parts(req, reply, func(text string) []string {
		if text == "" {
			return nil
		}
		return []string{text}
	})
	return g.chunk(newID("reply", req), parts, finish, reply.Usage)
}

func (g gemini) stream(w io.Writer, req Request, reply Reply) {
	var soFar *trajectory.Usage
	if reply.Usage != nil {
		soFar = new(*reply.Usage)
		soFar.Output, soFar.Reasoning = min(soFar.Output, 1), 0
	}
	id := newID("reply", req)
	parts, finish := g.parts(req, reply, halves)
	var chunks []object
	for _, part := range parts {
		chunks = append(chunks, g.chunk(id, []object{part}, "", soFar))
	}
	switch {
	case reply.Error != "":
		chunks = append(chunks, g.failure("api_error", reply.Error))
	case !reply.Cut:
		chunks = append(chunks, g.chunk(id, []object{{"text": ""}}, finish, reply.Usage))
	}
	if g.array {
		_, _ = w.Write(encode(chunks))
		return
	}
	for _, chunk := range chunks {
		if chunk["error"] == nil {
			fmt.Fprint(w, "data: ")
		}
		fmt.Fprintf(w, "%s\n\n", encode(chunk))
	}
}

func (gemini) failure(kind, message string) object {
	if kind == "invalid_request_error" {
		return object{"error": object{"code": http.StatusBadRequest, "status": "INVALID_ARGUMENT", "message": message}}
	}
	return object{"error": object{"code": http.StatusInternalServerError, "status": "INTERNAL", "message": message}}
}

func (gemini) finish(reply Reply) string {
	switch cmp.Or(reply.Finish, trajectory.FinishComplete) {
	case trajectory.FinishComplete:
		return "STOP"
	case trajectory.FinishLength:
		return "MAX_TOKENS"
	case trajectory.FinishRefused:
		return "SAFETY"
	default:
		return string(reply.Finish)
	}
}
