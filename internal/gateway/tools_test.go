package gateway_test

import (
	"bytes"
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/gateway"
	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/sandbox/sandboxtest"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/trial"
)

type freeMeter struct{}

func (freeMeter) Admit() error                       { return nil }
func (freeMeter) Charge(*trajectory.ModelCall) error { return nil }

// A workshop is a trial with a sandbox and a counterpart, behind a door on the host.
type workshop struct {
	*trial.Trial

	blobs  blob.Store
	door   *gateway.Door
	mcpURL string
}

func newWorkshop(t *testing.T) workshop {
	host := &trial.Host{Sandboxes: sandboxtest.Backend(t), Blobs: blob.Folder(t.TempDir())}
	spec := task.Task{Counterpart: &task.Counterpart{Script: []string{"Blue."}}}.WithDefaults()
	attempt, err := host.Start(t.Context(), trial.Order{Task: &spec, Meter: freeMeter{}})
	if err != nil {
		t.Fatal(err)
	}
	gate := gateway.New(model.NewCatalog(nil, nil, func(string) string { return "" }), "")
	url, err := gate.HostURL()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		gate.Close()
		attempt.Close()
	})
	door := gate.Open(attempt, "")
	return workshop{attempt, host.Blobs, door, url + "/mcp?key=" + door.Token()}
}

func connect(t *testing.T, url string) *mcp.ClientSession {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: url}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return session
}

func TestToolsAndSpeechOverMCP(t *testing.T) {
	w := newWorkshop(t)
	session := connect(t, w.mcpURL+"&without=read_file,edit_file")
	var names []string
	for tool, err := range session.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		names = append(names, tool.Name)
	}
	if diff := cmp.Diff([]string{"bash", "speak", "write_file"}, names); diff != "" {
		t.Error(diff)
	}

	// The model asks for a tool under the agent's own name for it, and the agent later reports the result.
	asked := trajectory.ToolRequest{ID: "c1", Name: "mcp__trialbox__bash", Arguments: `{ "command": "echo hi" }`}
	err := w.RelayModel(true, func(context.Context) (trajectory.ModelCall, error) {
		return trajectory.ModelCall{Requests: []trajectory.ToolRequest{asked}}, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		tool, argument, value, want string
		failed                      bool
	}{
		{"bash", "command", "echo hi", "hi\n", false},
		{"bash", "cmd", "ls", `needs the argument "command"`, true},
		{"speak", "words", "Hello?", `needs the argument "text"`, true},
		{"speak", "text", "Which colour?", "Blue.", false},
		{"speak", "text", "It is blue.", "the trial is over", false},
		{"bash", "command", "touch late", "the trial is over", true},
	} {
		got, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: c.tool, Arguments: map[string]string{c.argument: c.value}})
		if err != nil {
			t.Fatal(err)
		}
		if text := got.Content[0].(*mcp.TextContent).Text; got.IsError != c.failed || !strings.Contains(text, c.want) {
			t.Errorf("%s %q gave %q (failed %t), want %q", c.tool, c.value, text, got.IsError, c.want)
		}
		w.ObserveResult(asked, "hi\n", false)
	}

	if err := w.Freeze(t.Context()); err != nil {
		t.Fatal(err)
	}
	result, _ := w.Grade(t.Context())
	stored, _ := blob.Read(t.Context(), w.blobs, result.Trajectory)
	events, _ := trajectory.Decode(bytes.NewReader(stored))
	var ids []string
	for _, event := range events {
		if event.ToolCall != nil {
			ids = append(ids, event.ToolCall.ID)
		}
	}
	if result.Answer != "It is blue." || !cmp.Equal(ids, []string{"c1", ""}) {
		t.Errorf("the answer is %q and the calls have the ids %q; want each call once", result.Answer, ids)
	}
}

func TestAnOldMCPClientIsServedUntilTheDoorCloses(t *testing.T) {
	w := newWorkshop(t)
	initialize := func() (int, string) {
		req, _ := http.NewRequest(http.MethodPost, w.mcpURL, strings.NewReader(
			`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-03-26","capabilities":{},"clientInfo":{"name":"old","version":"1"}}}`))
		req.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		var body bytes.Buffer
		_, _ = body.ReadFrom(resp.Body)
		return resp.StatusCode, body.String()
	}
	if status, body := initialize(); status != http.StatusOK || !strings.Contains(body, `"protocolVersion":"2025-03-26"`) {
		t.Errorf("got %d %s", status, body)
	}
	w.door.Close()
	if status, _ := initialize(); status != http.StatusUnauthorized {
		t.Errorf("a closed door's token got %d, want 401", status)
	}
}
