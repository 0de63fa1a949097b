package gemini

import (
	"github.com/tidwall/gjson"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/model/wire"
	"github.com/trialbox/trialbox/internal/trajectory"
)

// Ask implements [model.RequestReader]. The model is named by the path.
func (Dialect) Ask(body string) (asked model.Asked) {
	for key, value := range wire.Fields(gjson.Parse(body)) {
		switch key {
		case "systemInstruction", "system_instruction":
			asked.System = value.Get("parts")
		case "tools":
			asked.Tools = value
		case "contents":
			asked.Messages = value
		}
	}
	return asked
}

// Tools implements [model.RequestReader]. A tool of Google's own is named by its field.
func (Dialect) Tools(groups gjson.Result) (tools []trajectory.Tool) {
	for _, group := range groups.ForEach {
		for key, declarations := range wire.Fields(group) {
			if key != "functionDeclarations" && key != "function_declarations" {
				tools = append(tools, trajectory.Tool{Name: key})
				continue
			}
			for _, declaration := range declarations.ForEach {
				if tool, ok := model.ToolOf(declaration, "parameters*"); ok {
					tools = append(tools, tool)
				}
			}
		}
	}
	return tools
}

// Parts implements [model.RequestReader]. Its patterns match a field in either spelling, such as functionCall and function_call.
func (Dialect) Parts(content gjson.Result) (parts []model.Part) {
	role := content.Get("role").Str
	if role == "model" {
		parts = append(parts, model.Part{Source: model.FromModel})
	}
	for _, part := range listOf(content.Get("parts")) {
		if role == "model" {
			if call := part.Get("function*all"); call.IsObject() {
				parts = append(parts, model.Part{Source: model.FromModel, ID: call.Get("id").Str, Name: call.Get("name").Str})
			}
		} else if response := part.Get("function*esponse"); response.IsObject() {
			parts = append(parts, resultOf(response))
		} else {
			parts = append(parts, model.Spoken(role, part)...)
		}
	}
	return parts
}

// listOf yields the items of a list, for which the API also takes a lone item.
func listOf(value gjson.Result) func(func(gjson.Result, gjson.Result) bool) {
	if value.IsObject() {
		return func(yield func(gjson.Result, gjson.Result) bool) { yield(gjson.Result{}, value) }
	}
	return value.ForEach
}

// resultOf takes the text out of a response that holds nothing else, and keeps any other as JSON.
func resultOf(function gjson.Result) model.Part {
	response := function.Get("response")
	result := model.Part{
		Source: model.FromTool, Text: response.Raw,
		ID: function.Get("id").Str, Name: function.Get("name").Str, Failed: response.Get("error").Type != gjson.Null,
	}
	fields := 0
	for key, value := range wire.Fields(response) {
		if fields++; fields > 1 {
			result.Text = response.Raw
		} else if value.Type == gjson.String && (key == "output" || key == "error" || key == "result") {
			result.Text = value.Str
		}
	}
	if media := model.Text(function.Get("parts")); media != "" {
		result.Text += "\n" + media
	}
	return result
}

// UserMessage implements [model.RequestReader].
func (Dialect) UserMessage(text string) string {
	return `{"role":"user","parts":[{"text":` + string(gjson.AppendJSONString(nil, text)) + `}]}`
}
