package modeltest

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A conversation builds a Request from messages, and holds that each tool call has one result.
type conversation struct {
	Request
	open []string // the ids of tool calls with no result yet
}

func (c *conversation) user(text string) error {
	c.Instruction, c.LastUser = cmp.Or(c.Instruction, text), text
	return c.settled()
}

func (c *conversation) model(callIDs []string) error {
	err := c.settled()
	c.Turn++
	c.open, c.Results = callIDs, nil
	return err
}

func (c *conversation) result(callID, text string) error {
	i := slices.Index(c.open, callID)
	if i < 0 {
		return fmt.Errorf("tool result %q answers no tool call", callID)
	}
	c.open = slices.Delete(c.open, i, i+1)
	c.Results = append(c.Results, text)
	return nil
}

// see notes the images among some blocks.
func (c *conversation) see(blocks content) {
	for _, block := range blocks {
		if block.Type == "image" {
			c.Images = append(c.Images, block.Source)
		}
		c.seeURL(block.ImageURL.URL)
		c.see(block.Content)
	}
}

// seeURL notes the image in a data URL.
func (c *conversation) seeURL(url string) {
	kind, encoded, inline := strings.Cut(strings.TrimPrefix(url, "data:"), ";base64,")
	if data, err := base64.StdEncoding.DecodeString(encoded); inline && err == nil {
		c.Images = append(c.Images, Image{kind, data})
	}
}

func (c *conversation) settled() error {
	if len(c.open) > 0 {
		return fmt.Errorf("tool call %q has no result", c.open[0])
	}
	return nil
}

// A content is a list of blocks. The APIs also let a lone text block be written as a string.
type content []block

type block struct {
	Type      string               `json:"type"`
	Text      string               `json:"text"`
	ID        string               `json:"id"`
	Input     json.RawMessage      `json:"input"`
	Signature string               `json:"signature"`
	Thinking  *string              `json:"thinking"`
	ToolUseID string               `json:"tool_use_id"`
	Content   content              `json:"content"`
	Source    Image                `json:"source"`
	ImageURL  struct{ URL string } `json:"image_url"`
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]block)(c))
	}
	*c = content{{Type: "text"}}
	return json.Unmarshal(data, &(*c)[0].Text)
}

func (c content) text() string {
	var text strings.Builder
	for _, block := range c {
		text.WriteString(block.Text)
	}
	return text.String()
}
