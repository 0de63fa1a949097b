package trial

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/trialbox/trialbox/internal/plain"
	"github.com/trialbox/trialbox/internal/tool"
	"github.com/trialbox/trialbox/internal/trajectory"
)

// Tools describes the tools that the task offers.
func (t *Trial) Tools() []trajectory.Tool {
	described := make([]trajectory.Tool, len(t.tools))
	for i, offered := range t.tools {
		described[i] = offered.Tool
	}
	return described
}

// A ToolResult is a tool call as it was recorded, with the tool's product alone.
type ToolResult struct {
	trajectory.ToolCall

	Value string // see [tool.Result]
}

// CallTool runs a tool. A request that cannot be run gives a failed result;
// an error means that the agent must end.
func (t *Trial) CallTool(req trajectory.ToolRequest) (ToolResult, error) {
	return t.answerRequest(req, func() (tool.Result, error) {
		if i := slices.IndexFunc(t.tools, func(offered tool.Tool) bool { return offered.Name == req.Name }); i >= 0 {
			return t.tools[i].Call(t.acting, req.Arguments)
		}
		if len(t.tools) == 0 {
			return tool.Failure("this task has no tools"), nil
		}
		var names []string
		for _, offered := range t.tools {
			names = append(names, offered.Name)
		}
		return tool.Failure("there is no tool %q; the tools are %s", req.Name, strings.Join(names, ", ")), nil
	})
}

// RefuseTool records a request as failed, for the reason given, without running it.
func (t *Trial) RefuseTool(req trajectory.ToolRequest, reason string) (ToolResult, error) {
	return t.answerRequest(req, func() (tool.Result, error) { return tool.Failure("%s", reason), nil })
}

func (t *Trial) answerRequest(req trajectory.ToolRequest, answer func() (tool.Result, error)) (ToolResult, error) {
	if err := t.beginToolCall(&req); err != nil {
		return ToolResult{}, err
	}
	defer t.busy.Done()
	began := time.Now()
	result, err := answer()
	call := trajectory.ToolCall{
		ToolRequest: req,
		Output:      plain.Data(result.Output),
		Failed:      result.Failed,
		Truncated:   result.Truncated,
		Bytes:       result.Bytes,
		Duration:    time.Since(began),
	}
	if call.Output != result.Output {
		call.Raw = []byte(result.Output)
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	t.record(trajectory.Event{ToolCall: &call})
	if err != nil {
		t.finish(trajectory.End{Fault: trajectory.SandboxFault, Detail: err.Error()})
	}
	t.watchForLoop(actionOf(req), call.Output)
	if warning := t.takeWarning(); warning != "" {
		call.Output += "\n" + warning
	}
	return ToolResult{ToolCall: call, Value: result.Value}, context.Cause(t.acting)
}

// beginToolCall admits a call. If it returns nil, the caller calls t.busy.Done.
func (t *Trial) beginToolCall(req *trajectory.ToolRequest) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.beginAction(); t.acting.Err() != nil {
		return context.Cause(t.acting)
	}
	t.claim(req)
	t.busy.Add(1)
	return nil
}
