package gateway

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// newMCP serves streamable HTTP with no sessions, so that a client which vanishes leaves nothing behind.
// The query's "without" lists tools to leave out, for an agent that has its own.
func (ts *tools) newMCP() http.Handler {
	return mcp.NewStreamableHTTPHandler(func(r *http.Request) *mcp.Server {
		without := strings.Split(r.URL.Query().Get("without"), ",")
		server := mcp.NewServer(&mcp.Implementation{Name: "trialbox", Version: "1"}, nil)
		for _, tool := range ts.list() {
			if !slices.Contains(without, tool.Name) {
				server.AddTool(&mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.Parameters}, ts.answerMCP)
			}
		}
		return server
	}, &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true, MaxRequestBodyBytes: maxArguments})
}

func (ts *tools) answerMCP(_ context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	var said struct {
		Text *string `json:"text"`
	}
	output, failed := `error: speak needs the argument "text", as a string`, true
	if req.Params.Name != speak {
		output, failed = ts.call(req.Params.Name, string(req.Params.Arguments))
	} else if json.Unmarshal(req.Params.Arguments, &said) == nil && said.Text != nil {
		output, failed = ts.say(*said.Text), false
	}
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: output}}, IsError: failed}, nil
}
