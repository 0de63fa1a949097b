package model

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/trialbox/trialbox/internal/model/wire"
	"github.com/trialbox/trialbox/internal/trajectory"
)

// A RequestReader is a [Dialect] that can read requests which somebody else wrote.
// It judges nothing: what it cannot make out, it passes over.
type RequestReader interface {
	// Ask finds the pieces of a request, which is a valid JSON object, and decodes as little as it can.
	Ask(body string) Asked
	// Tools decodes [Asked.Tools].
	Tools(tools gjson.Result) []trajectory.Tool
	// Parts decodes one of [Asked.Messages]. A model's turn has at least one part, and all are [FromModel].
	Parts(message gjson.Result) []Part
	// UserMessage writes a message that holds a user's text.
	UserMessage(text string) string
}

// Asked holds the pieces of a request. Each knows its place in the body.
type Asked struct {
	Model      string // empty if the body names none
	Stream     bool
	Background bool         // the reply is to be fetched later
	Previous   string       // the id of a reply that the provider has stored, which Messages follow
	Options    gjson.Result // of the stream

	System   gjson.Result // content that stands apart from the messages
	Tools    gjson.Result
	Messages gjson.Result // an array or, as short for one user message, a string
}

// A Source says where a part of a conversation came from.
type Source int

// The sources.
const (
	FromUser Source = iota
	FromSystem
	FromModel
	FromTool
)

// A Part is a text, a tool request or a tool result in a conversation. The model's text is left out.
type Part struct {
	Source   Source
	Text     string
	ID, Name string // of the tool request that it is or answers, as far as it says
	Failed   bool
}

// Texts returns the texts in content of any API: a string, a block or a list of blocks.
// An image or another medium becomes a short placeholder.
func Texts(content gjson.Result) []string {
	if !content.IsArray() {
		if text := textOf(content); text != "" {
			return []string{text}
		}
		return nil
	}
	var texts []string
	for _, block := range content.ForEach {
		if text := textOf(block); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// Text is [Texts], one to a line.
func Text(content gjson.Result) string { return strings.Join(Texts(content), "\n") }

func textOf(block gjson.Result) string {
	if !block.IsObject() {
		return block.Str
	}
	if text := block.Get("text"); text.Exists() {
		return text.Str
	}
	kind := strings.TrimSuffix(strings.TrimPrefix(block.Get("type").Str, "input_"), "_url")
	if kind = cmp.Or(kind, block.Get("*ata.mime*ype").Str); kind != "" { // Gemini's inlineData or file_data
		return "[" + kind + "]"
	}
	return ""
}

// Spoken returns content as parts from the user or, if role says so, the system.
func Spoken(role string, content gjson.Result) []Part {
	source := FromUser
	if role == "system" || role == "developer" {
		source = FromSystem
	}
	var parts []Part
	for _, text := range Texts(content) {
		parts = append(parts, Part{Source: source, Text: text})
	}
	return parts
}

// ToolOf reads a tool's definition, whose schema is in the named field. A provider's own tool may have only a type.
func ToolOf(definition gjson.Result, schemaField string) (tool trajectory.Tool, ok bool) {
	tool.Name = strings.Clone(cmp.Or(definition.Get("name").Str, definition.Get("type").Str))
	tool.Description = definition.Get("description").Str
	if schema := definition.Get(schemaField).Raw; wire.IsObject(schema) {
		tool.Parameters = json.RawMessage(schema)
	}
	return tool, tool.Name != ""
}
