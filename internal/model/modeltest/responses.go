package modeltest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// responses is OpenAI Responses. It keeps no state: a response's id holds its turn and the number of its calls,
// so a request with a previous_response_id has the right Turn and Results, though not the Instruction.
type responses struct{}

// encrypted is on every reasoning item, and must come back with it unless the response was stored.
const encrypted = "ZW5jcnlwdGVk"

func (r responses) read(body []byte) (Request, error) {
	wire := gjson.ParseBytes(body)
	if !json.Valid(body) || !wire.IsObject() {
		return Request{}, errors.New("the body is not a JSON object")
	}
	c := conversation{Request: Request{Model: wire.Get("model").Str, Stream: wire.Get("stream").Bool(), System: wire.Get("instructions").Str}}
	for _, tool := range r.tools(wire) {
		c.Tools = append(c.Tools, cmp.Or(tool.Get("name").Str, tool.Get("type").Str))
	}
	if previous := wire.Get("previous_response_id").Str; previous != "" {
		var calls, sum int
		if _, err := fmt.Sscanf(previous, "resp_%d_%x_%d", &c.Turn, &sum, &calls); err != nil {
			return Request{}, fmt.Errorf("previous response %q was not found", previous)
		}
		for i := range min(calls, 1000) {
			c.open = append(c.open, callID(Request{Turn: c.Turn - 1}, i))
		}
	}
	if input := wire.Get("input"); input.Type == gjson.String {
		err := c.user(input.Str)
		return c.Request, err
	}
	inTurn := false
	for i, item := range wire.Get("input").Array() {
		var err error
		if inTurn, err = r.readItem(&c, item, inTurn); err != nil {
			return Request{}, fmt.Errorf("input[%d]: %w", i, err)
		}
		if item.Get("type").Str == "reasoning" && wire.Get("store").Type == gjson.False && item.Get("encrypted_content").Str != encrypted {
			return Request{}, fmt.Errorf("input[%d]: the reasoning was not stored, and lacks its encrypted_content", i)
		}
	}
	return c.Request, c.settled()
}

// readItem reports whether an item is the model's. A run of those is one turn.
func (r responses) readItem(c *conversation, item gjson.Result, inTurn bool) (byModel bool, err error) {
	for _, url := range item.Get(`[output,content]|@flatten|#(type=="input_image")#.image_url`).Array() {
		c.seeURL(url.Str)
	}
	switch kind, role := item.Get("type").Str, item.Get("role").Str; {
	case strings.HasSuffix(kind, "_call_output"):
		return false, c.result(item.Get("call_id").Str, r.text(item.Get("output")))
	case role == "user":
		return false, c.user(r.text(item.Get("content")))
	case role == "system", role == "developer":
		c.System += r.text(item.Get("content"))
		return false, nil
	case role == "assistant", kind == "reasoning", kind == "item_reference", strings.HasSuffix(kind, "_call"):
		if !inTurn {
			err = c.model(nil)
		}
		if id := item.Get("call_id").Str; id != "" {
			c.open = append(c.open, id)
		}
		return true, err
	default:
		return inTurn, nil
	}
}

// tools lists those that a request declares, at its top or among its input.
func (responses) tools(wire gjson.Result) []gjson.Result {
	return append(wire.Get("tools").Array(), wire.Get(`input.#(type=="additional_tools")#.tools|@flatten`).Array()...)
}

// text reads a string, or a list of parts.
func (responses) text(content gjson.Result) string {
	var text strings.Builder
	for _, part := range content.Array() {
		text.WriteString(cmp.Or(part.Get("text").Str, part.Str))
	}
	return text.String()
}

func (responses) failure(kind, message string) object { return chat{}.failure(kind, message) }
