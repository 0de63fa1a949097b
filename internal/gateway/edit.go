package gateway

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/trialbox/trialbox/internal/model/wire"
)

// The only ways in which the gateway alters a request, as a model call's record lists them.
const (
	changeUsage        = "asked for stream_options.include_usage"
	changeWarning      = "added the loop warning as user text"
	changeDecompressed = "sent uncompressed"
)

// An edit replaces a span of a request's body, and leaves every other byte as it is.
type edit struct {
	start, end int
	text       string
	change     string
}

func replacing(value gjson.Result, text, change string) edit {
	return edit{value.Index, value.Index + len(value.Raw), text, change}
}

// edit applies edits that do not overlap to the call's body, which is text once decompressed.
func (c *call) edit(text string, edits []edit) {
	if len(edits) == 0 {
		return
	}
	slices.SortFunc(edits, func(a, b edit) int { return a.start - b.start })
	edited, done := make([]byte, 0, len(text)+512), 0
	for _, e := range edits {
		edited, done = append(append(edited, text[done:e.start]...), e.text...), e.end
		c.changes = append(c.changes, e.change)
	}
	edited = append(edited, text[done:]...)
	c.Body = edited
	if c.Header.Get("Content-Encoding") != "" {
		c.Header.Del("Content-Encoding")
		c.changes = append(c.changes, changeDecompressed)
	}
}

// askForUsage makes a Chat Completions stream report its usage, which it otherwise does not.
func askForUsage(text string, options gjson.Result) edit {
	if !options.Exists() {
		end := strings.LastIndexByte(text, '}')
		return edit{end, end, `,"stream_options":{"include_usage":true}`, changeUsage}
	}
	fields := wire.Object{}
	fields.SetAll(options)
	fields.Set("include_usage", "true")
	written, _ := wire.Marshal(fields) // they come from valid JSON
	return replacing(options, string(written), changeUsage)
}

// isUsageChunk recognises the chunk that askForUsage brings. It has no choices, which some clients cannot bear.
func isUsageChunk(data []byte) bool {
	if !bytes.Contains(data, []byte(`_tokens"`)) {
		return false
	}
	chunk := gjson.ParseBytes(data)
	return chunk.Get("usage").IsObject() && !chunk.Get("choices.0").Exists() && chunk.Get("error").Type == gjson.Null
}
