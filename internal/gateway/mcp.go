package gateway

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/trialbox/trialbox/internal/trajectory"
)

// newMCP serves streamable HTTP with no sessions, so that a client which vanishes leaves nothing behind.
// The query's "without" lists tools to leave out, for an agent that has its own, and "images" for a model that takes none.
func (ts *tools) newMCP() http.Handler {
	return mcp.NewStreamableHTTPHandler(func(r *http.Request) *mcp.Server {
		without := strings.Split(r.URL.Query().Get("without"), ",")
		answer := ts.answerMCP(!slices.Contains(without, "images"))
		server := mcp.NewServer(&mcp.Implementation{Name: "trialbox", Version: "1"}, nil)
		for _, tool := range ts.list() {
			if !slices.Contains(without, tool.Name) {
				server.AddTool(&mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.Parameters}, answer)
			}
		}
		return server
	}, &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true, MaxRequestBodyBytes: maxArguments})
}

func (ts *tools) answerMCP(withImages bool) mcp.ToolHandler {
	return func(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		var said struct {
			Text *string `json:"text"`
		}
		result := trajectory.ToolCall{Output: `error: speak needs the argument "text", as a string`, Failed: true}
		if req.Params.Name != speak {
			result = ts.call(req.Params.Name, string(req.Params.Arguments))
		} else if json.Unmarshal(req.Params.Arguments, &said) == nil && said.Text != nil {
			result = trajectory.ToolCall{Output: ts.say(*said.Text)}
		}
		content := []mcp.Content{&mcp.TextContent{Text: result.Output}}
		if withImages {
			for _, image := range result.Images {
				content = append(content, &mcp.ImageContent{MIMEType: image.MediaType, Data: image.Data})
			}
		}
		return &mcp.CallToolResult{Content: content, IsError: result.Failed}, nil
	}
}
