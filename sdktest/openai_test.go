package sdktest

import (
	"encoding/json"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"
)

func openAI(url, token string) *openai.Client {
	return new(openai.NewClient(option.WithBaseURL(url+"/v1"), option.WithAPIKey(token), option.WithMaxRetries(0)))
}

func TestOpenAIChat(t *testing.T) {
	converse(t, "chat", func(t *testing.T, url, token string, stream bool) string {
		params := openai.ChatCompletionNewParams{
			Model:    "m",
			Messages: []openai.ChatCompletionMessageParamUnion{openai.SystemMessage(system), openai.UserMessage(instruction)},
			Tools:    []openai.ChatCompletionToolUnionParam{openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{Name: toolName})},
		}
		for {
			message := chatTurn(t, openAI(url, token), params, stream)
			if len(message.ToolCalls) == 0 {
				return message.Content
			}
			params.Messages = append(params.Messages, message.ToParam())
			for _, call := range message.ToolCalls {
				params.Messages = append(params.Messages, openai.ToolMessage(weather(t, []byte(call.Function.Arguments)), call.ID))
			}
		}
	})
}

func chatTurn(t *testing.T, client *openai.Client, params openai.ChatCompletionNewParams, stream bool) openai.ChatCompletionMessage {
	if !stream {
		completion, err := client.Chat.Completions.New(t.Context(), params)
		check(t, err)
		return completion.Choices[0].Message
	}
	var whole openai.ChatCompletionAccumulator
	chunks := client.Chat.Completions.NewStreaming(t.Context(), params)
	for chunks.Next() {
		if len(chunks.Current().Choices) == 0 {
			t.Error("a usage chunk came unasked")
		}
		whole.AddChunk(chunks.Current())
	}
	check(t, chunks.Err())
	return whole.Choices[0].Message
}

func TestOpenAIResponses(t *testing.T) {
	converse(t, "responses", func(t *testing.T, url, token string, stream bool) string {
		params := responses.ResponseNewParams{
			Model: "m", Instructions: openai.String(system),
			Tools: []responses.ToolUnionParam{responses.ToolParamOfFunction(toolName, map[string]any{"type": "object"}, false)},
		}
		input := responses.ResponseInputParam{responses.ResponseInputItemParamOfMessage(instruction, "user")}
		for {
			params.Input.OfInputItemList = input
			response := responsesTurn(t, openAI(url, token), params, stream)
			var results responses.ResponseInputParam
			for _, item := range response.Output {
				input = append(input, param.Override[responses.ResponseInputItemUnionParam](json.RawMessage(item.RawJSON())))
				if call := item.AsFunctionCall(); item.Type == "function_call" {
					result := responses.ResponseInputItemParamOfFunctionCallOutput(weather(t, []byte(call.Arguments)))
					result.OfFunctionCallOutput.CallID = openai.String(call.CallID)
					results = append(results, result)
				}
			}
			if results == nil {
				return response.OutputText()
			}
			input = append(input, results...)
		}
	})
}

func responsesTurn(t *testing.T, client *openai.Client, params responses.ResponseNewParams, stream bool) (last responses.Response) {
	if !stream {
		response, err := client.Responses.New(t.Context(), params)
		check(t, err)
		return *response
	}
	events := client.Responses.NewStreaming(t.Context(), params)
	for events.Next() {
		last = events.Current().Response
	}
	check(t, events.Err())
	return last
}

func TestOpenAIEmbeddings(t *testing.T) {
	var reported int64
	result, events := play(t, "chat", func(url, token string) {
		reply, err := openAI(url, token).Embeddings.New(t.Context(), openai.EmbeddingNewParams{
			Model: "e", Input: openai.EmbeddingNewParamsInputUnion{OfString: openai.String("rain")},
		})
		check(t, err)
		if reported = reply.Usage.PromptTokens; len(reply.Data) != 1 {
			t.Errorf("the SDK read %d vectors, want 1", len(reply.Data))
		}
	})
	if got := result.Spend.Usage.Input(); got != usage.Input() || got != reported || result.Steps != 0 {
		t.Errorf("%d steps spent %+v, and the SDK read %d tokens", result.Steps, result.Spend, reported)
	}
	if call := events[1].ModelCall; call.Model != "p/e" || call.Path != "/v1/embeddings" {
		t.Errorf("recorded %+v", call)
	}
}
