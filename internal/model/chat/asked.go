package chat

import (
	"github.com/tidwall/gjson"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/model/wire"
	"github.com/trialbox/trialbox/internal/trajectory"
)

// Ask implements [model.RequestReader].
func (Dialect) Ask(body string) (asked model.Asked) {
	for key, value := range wire.Fields(gjson.Parse(body)) {
		switch key {
		case "model":
			asked.Model = value.Str
		case "stream":
			asked.Stream = value.Bool()
		case "stream_options":
			asked.Options = value
		case "tools", "functions":
			if value.IsArray() {
				asked.Tools = value
			}
		case "messages":
			asked.Messages = value
		}
	}
	return asked
}

// Tools implements [model.RequestReader].
func (Dialect) Tools(definitions gjson.Result) (tools []trajectory.Tool) {
	for _, definition := range definitions.ForEach {
		if tool, ok := model.ToolOf(unwrapped(definition), "parameters"); ok {
			tools = append(tools, tool)
		}
	}
	return tools
}

// unwrapped returns what a tool or a tool call holds under the name of its type.
func unwrapped(value gjson.Result) gjson.Result {
	for key, inner := range wire.Fields(value) {
		if (key == "function" || key == "custom") && inner.IsObject() {
			return inner
		}
	}
	return value
}

// Parts implements [model.RequestReader].
func (Dialect) Parts(message gjson.Result) []model.Part {
	switch role := message.Get("role").Str; role {
	case "assistant":
		parts := []model.Part{{Source: model.FromModel}}
		for _, call := range message.Get("tool_calls").ForEach {
			if name := unwrapped(call).Get("name").Str; name != "" {
				parts = append(parts, model.Part{Source: model.FromModel, ID: call.Get("id").Str, Name: name})
			}
		}
		return parts
	case "tool", "function":
		return []model.Part{{
			Source: model.FromTool, Text: model.Text(message.Get("content")),
			ID: message.Get("tool_call_id").Str, Name: message.Get("name").Str,
		}}
	default:
		return model.Spoken(role, message.Get("content"))
	}
}

// UserMessage implements [model.RequestReader].
func (Dialect) UserMessage(text string) string {
	return `{"role":"user","content":` + string(gjson.AppendJSONString(nil, text)) + `}`
}
