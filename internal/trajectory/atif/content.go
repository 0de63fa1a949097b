package atif

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// Content is text. It is read from text or from a list of parts, which Chat Completions writes in the same way.
// The parts that are text are joined by line ends, and images and sound are dropped.
type Content string

// UnmarshalJSON implements [json.Unmarshaler].
func (c *Content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(c))
	}
	var parts []struct{ Type, Text, Refusal string }
	if json.Unmarshal(data, &parts) != nil {
		return errors.New(`content must be text, or a list of parts such as {"type": "text", "text": "..."}`)
	}
	var texts []string
	for _, part := range parts {
		if part.Type == "tool_use" || part.Type == "tool_result" {
			return fmt.Errorf("a %s part is in Anthropic's form; write tool_calls and tool messages, as in Chat Completions", part.Type)
		}
		if text := part.Text + part.Refusal; text != "" {
			texts = append(texts, text)
		}
	}
	*c = Content(strings.Join(texts, "\n"))
	return nil
}
