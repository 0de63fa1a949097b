package gateway

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/trial"
)

const (
	mcpPath   = "/mcp"
	toolsPath = "/tools/"

	speak        = "speak"
	maxArguments = 16 << 20
)

// tools offers a trial's tools, and a way to speak, over MCP and as plain HTTP for [ToolCommand].
type tools struct {
	trial *trial.Trial
	mcp   func() http.Handler // most trials never need it
}

func newTools(t *trial.Trial) http.Handler {
	offered := &tools{trial: t}
	offered.mcp = sync.OnceValue(offered.newMCP)
	return offered
}

func (ts *tools) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxArguments)
	name, plain := strings.CutPrefix(r.URL.Path, toolsPath)
	if !plain {
		ts.mcp().ServeHTTP(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if name == "" {
		for _, tool := range ts.list() {
			fmt.Fprintf(w, "%s: %s\n  arguments: %s\n", tool.Name, tool.Description, tool.Parameters)
		}
		return
	}
	body, err := io.ReadAll(r.Body)
	if err != nil || r.Method != http.MethodPost {
		http.Error(w, fmt.Sprintf("POST the arguments, in at most %d MiB", maxArguments>>20), http.StatusBadRequest)
		return
	}
	var result trajectory.ToolCall
	if name == speak {
		result.Output = ts.say(string(body))
	} else {
		result = ts.call(name, string(body))
	}
	if result.Failed {
		w.WriteHeader(http.StatusUnprocessableEntity)
	}
	_, _ = io.WriteString(w, result.Output) // the client may be gone
}

func (ts *tools) list() []trajectory.Tool {
	description := "Give your final answer. This ends the task at once."
	if ts.trial.Task.Counterpart != nil {
		description = "Say something to the person you are working for, and get their reply. If none comes, what you said was your final answer."
	}
	return append(ts.trial.Tools(), trajectory.Tool{
		Name:        speak,
		Description: description,
		Parameters:  json.RawMessage(`{"type":"object","properties":{"text":{"type":"string","description":"What to say."}},"required":["text"]}`),
	})
}

func (ts *tools) call(name, arguments string) trajectory.ToolCall {
	result, err := ts.trial.CallTool(trajectory.ToolRequest{Name: name, Arguments: cmp.Or(arguments, "{}")})
	if err != nil {
		return trajectory.ToolCall{Output: trial.ErrOver.Error(), Failed: true}
	}
	return result.ToolCall
}

func (ts *tools) say(text string) string {
	reply, err := ts.trial.SpeakByTool(speak, text)
	if err != nil {
		return trial.ErrOver.Error()
	}
	return reply
}
