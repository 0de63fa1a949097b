package responses

import (
	"cmp"
	"strings"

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
		case "background":
			asked.Background = value.Bool()
		case "previous_response_id":
			asked.Previous = value.Str
		case "instructions":
			asked.System = value
		case "tools":
			asked.Tools = value
		case "input":
			asked.Messages = value
		}
	}
	return asked
}

// Tools implements [model.RequestReader]. A namespace stands for the tools in it.
func (Dialect) Tools(definitions gjson.Result) (tools []trajectory.Tool) {
	add := func(definition gjson.Result) {
		if tool, ok := model.ToolOf(definition, "parameters"); ok {
			tools = append(tools, tool)
		}
	}
	for _, definition := range definitions.ForEach {
		if definition.Get("type").Str != "namespace" {
			add(definition)
			continue
		}
		for _, member := range definition.Get("tools").ForEach {
			add(member)
		}
	}
	return tools
}

// Parts implements [model.RequestReader].
func (Dialect) Parts(item gjson.Result) []model.Part {
	switch kind, role := item.Get("type").Str, item.Get("role").Str; {
	case strings.HasSuffix(kind, "_output"):
		output := item.Get("output")
		text := model.Text(output)
		if text == "" && output.Get("0").IsObject() {
			text = output.Raw // a shell's streams and outcome
		}
		return []model.Part{{
			Source: model.FromTool, Text: text,
			ID: cmp.Or(item.Get("call_id").Str, item.Get("id").Str), Failed: item.Get("status").Str == "failed",
		}}
	case role != "" && role != "assistant":
		return model.Spoken(role, item.Get("content"))
	case kind == "mcp_approval_response", kind == "" && role == "":
		return nil
	default:
		return []model.Part{{Source: model.FromModel, ID: item.Get("call_id").Str, Name: item.Get("name").Str}}
	}
}

// UserMessage implements [model.RequestReader].
func (Dialect) UserMessage(text string) string {
	return `{"role":"user","content":` + string(gjson.AppendJSONString(nil, text)) + `}`
}
