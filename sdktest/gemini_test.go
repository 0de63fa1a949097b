package sdktest

import (
	"encoding/json"
	"testing"

	"google.golang.org/genai"
)

func TestGemini(t *testing.T) {
	converse(t, "gemini", func(t *testing.T, url, token string, stream bool) string {
		client, err := genai.NewClient(t.Context(), &genai.ClientConfig{
			Backend: genai.BackendGeminiAPI, APIKey: token, HTTPOptions: genai.HTTPOptions{BaseURL: url},
		})
		check(t, err)
		config := &genai.GenerateContentConfig{
			SystemInstruction: genai.NewContentFromText(system, genai.RoleUser),
			Tools:             []*genai.Tool{{FunctionDeclarations: []*genai.FunctionDeclaration{{Name: toolName}}}},
		}
		for contents := genai.Text(instruction); ; {
			var (
				text    string
				results []*genai.Part
			)
			parts := geminiTurn(t, client, contents, config, stream)
			for _, part := range parts {
				if text += part.Text; part.FunctionCall != nil {
					arguments, err := json.Marshal(part.FunctionCall.Args)
					check(t, err)
					results = append(results, genai.NewPartFromFunctionResponse(part.FunctionCall.Name, map[string]any{"output": weather(t, arguments)}))
				}
			}
			if results == nil {
				return text
			}
			contents = append(contents, genai.NewContentFromParts(parts, genai.RoleModel), genai.NewContentFromParts(results, genai.RoleUser))
		}
	})
}

func geminiTurn(t *testing.T, client *genai.Client, contents []*genai.Content, config *genai.GenerateContentConfig, stream bool) (parts []*genai.Part) {
	if !stream {
		reply, err := client.Models.GenerateContent(t.Context(), "m", contents, config)
		check(t, err)
		return reply.Candidates[0].Content.Parts
	}
	for chunk, err := range client.Models.GenerateContentStream(t.Context(), "m", contents, config) {
		check(t, err)
		parts = append(parts, chunk.Candidates[0].Content.Parts...)
	}
	return parts
}
