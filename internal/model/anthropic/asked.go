package anthropic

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
		case "system":
			asked.System = value
		case "tools":
			asked.Tools = value
		case "messages":
			asked.Messages = value
		}
	}
	return asked
}

// Tools implements [model.RequestReader].
func (Dialect) Tools(definitions gjson.Result) (tools []trajectory.Tool) {
	for _, definition := range definitions.ForEach {
		if tool, ok := model.ToolOf(definition, "input_schema"); ok {
			tools = append(tools, tool)
		}
	}
	return tools
}

// Parts implements [model.RequestReader].
func (Dialect) Parts(message gjson.Result) (parts []model.Part) {
	role, content := message.Get("role").Str, message.Get("content")
	if role == "assistant" {
		parts = append(parts, model.Part{Source: model.FromModel})
	}
	for _, block := range content.ForEach { // a string is its own one block
		switch kind := block.Get("type").Str; {
		case role == "assistant" && kind == "tool_use":
			parts = append(parts, model.Part{Source: model.FromModel, ID: block.Get("id").Str, Name: block.Get("name").Str})
		case role == "assistant":
		case kind == "tool_result":
			parts = append(parts, model.Part{
				Source: model.FromTool, Text: model.Text(block.Get("content")),
				ID: block.Get("tool_use_id").Str, Failed: block.Get("is_error").Bool(),
			})
		default:
			parts = append(parts, model.Spoken(role, block)...)
		}
	}
	return parts
}

// UserMessage implements [model.RequestReader].
func (Dialect) UserMessage(text string) string {
	return `{"role":"user","content":[{"type":"text","text":` + string(gjson.AppendJSONString(nil, text)) + `}]}`
}
