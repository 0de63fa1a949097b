// Package chat speaks OpenAI Chat Completions, and so the many servers that imitate it.
package chat

import (
	"cmp"
	"net/http"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/model/wire"
	"github.com/trialbox/trialbox/internal/trajectory"
)

// Name is the API's name in a provider's settings.
const Name = "chat"

// Dialect implements [model.Dialect].
type Dialect struct{}

type message struct {
	Role       string `json:"role"`
	ToolCallID string `json:"tool_call_id,omitempty"`
	Content    string `json:"content"`
}

type tool struct {
	Type     string          `json:"type"`
	Function trajectory.Tool `json:"function"`
}

// Authorize implements [model.Dialect].
func (Dialect) Authorize(header http.Header, key string) { header.Set("Authorization", "Bearer "+key) }

// Encode implements [model.Dialect].
func (Dialect) Encode(target model.Target, req model.Request) (model.Message, error) {
	fields := map[string]any{
		"model":          target.Model,
		"messages":       messages(req),
		"stream":         true,
		"stream_options": map[string]bool{"include_usage": true},
	}
	var tools []tool
	for _, function := range req.Tools {
		function.Returns = nil // which this API has no place for
		tools = append(tools, tool{Type: "function", Function: function})
	}
	if tools != nil {
		fields["tools"] = tools
	}
	if req.Sampling.Temperature != nil {
		fields["temperature"] = req.Sampling.Temperature
	}
	if req.Sampling.TopP != nil {
		fields["top_p"] = req.Sampling.TopP
	}
	if req.Sampling.MaxTokens != 0 {
		fields[cmp.Or(target.MaxTokensField, "max_tokens")] = req.Sampling.MaxTokens
	}
	body, err := wire.Body(fields, req.Sampling.Extra)
	return model.Message{Path: "chat/completions", Body: body}, err
}

func messages(req model.Request) []any {
	var list []any
	if req.System != "" {
		list = append(list, message{Role: "system", Content: req.System})
	}
	for _, turn := range req.Turns {
		switch {
		case turn.Model != nil:
			list = append(list, turn.Model)
		case len(turn.Results) > 0:
			for _, result := range turn.Results {
				list = append(list, message{Role: "tool", ToolCallID: result.ID, Content: result.Output})
			}
		default:
			list = append(list, message{Role: "user", Content: turn.User})
		}
	}
	return list
}
