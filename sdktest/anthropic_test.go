package sdktest

import (
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
)

func TestAnthropic(t *testing.T) {
	converse(t, "anthropic", func(t *testing.T, url, token string, stream bool) string {
		client := anthropic.NewClient(option.WithBaseURL(url), option.WithAPIKey(token), option.WithMaxRetries(0))
		params := anthropic.MessageNewParams{
			Model: "m", MaxTokens: 100, System: []anthropic.TextBlockParam{{Text: system}},
			Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(instruction))},
			Tools:    []anthropic.ToolUnionParam{{OfTool: &anthropic.ToolParam{Name: toolName}}},
		}
		for {
			message := anthropicTurn(t, &client, params, stream)
			var results []anthropic.ContentBlockParamUnion
			for _, block := range message.Content {
				if block.Type == "tool_use" {
					results = append(results, anthropic.NewToolResultBlock(block.ID, weather(t, block.Input), false))
				}
			}
			if results == nil {
				return message.Content[0].Text
			}
			params.Messages = append(params.Messages, message.ToParam(), anthropic.NewUserMessage(results...))
		}
	})
}

func anthropicTurn(t *testing.T, client *anthropic.Client, params anthropic.MessageNewParams, stream bool) *anthropic.Message {
	if !stream {
		message, err := client.Messages.New(t.Context(), params)
		check(t, err)
		return message
	}
	var message anthropic.Message
	events := client.Messages.NewStreaming(t.Context(), params)
	for events.Next() {
		check(t, message.Accumulate(events.Current()))
	}
	check(t, events.Err())
	return &message
}
