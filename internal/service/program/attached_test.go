package program_test

import (
	"context"
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/sandbox/sandboxtest"
	"github.com/trialbox/trialbox/internal/service"
	"github.com/trialbox/trialbox/internal/service/program"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/tool"
)

func withSidecar() task.Environment {
	return task.Environment{Sidecars: []task.Sidecar{{Name: "mcp-server", Aliases: []string{"notes"}}}}
}

func TestDeclaringAServer(t *testing.T) {
	blobs := blob.Folder(t.TempDir())
	for name, want := range map[string]string{
		"mcp-server": "mcp_server", "My Notes": "my_notes", "1st": "mcp_1st", "user": "mcp_user", "笔记": "mcp", strings.Repeat("a", 30): strings.Repeat("a", 24),
	} {
		got, err := program.MCPServer{Name: name, Transport: program.SSE, URL: "http://NOTES/sse"}.Service(t.Context(), blobs, withSidecar())
		if err != nil || got.Name != want {
			t.Errorf("%s: got %q, %v; want %q", name, got.Name, err, want)
		}
	}
	for want, server := range map[string]program.MCPServer{
		"has no command":     {Transport: program.Stdio},
		"unknown transport":  {Transport: "ws"},
		"no usable URL":      {Transport: program.SSE, URL: "notes:80"},
		"is at example.test": {Transport: program.SSE, URL: "https://example.test/sse"},
		"plain HTTP":         {Transport: program.SSE, URL: "https://notes/sse"},
		"its header Key":     {Transport: program.SSE, URL: "http://notes/sse", Headers: map[string]string{"Key": "${KEY}"}},
	} {
		if _, err := server.Service(t.Context(), blobs, withSidecar()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// attach gives /server to one machine, which is the sidecar if the URL names that, and leaves a script running there.
func attach(t *testing.T, server program.MCPServer, content, script string, mounts ...sandbox.Mount) (sandbox.Sandbox, map[string]tool.Tool, error) {
	t.Helper()
	box, err := sandboxtest.Backend(t).Start(t.Context(), sandbox.Spec{Image: sandbox.HostImage, Mounts: mounts})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { box.Close() })
	err = box.Put(t.Context(), func(emit sandbox.FileFunc) error {
		return emit(sandbox.File{Path: "/server", Mode: fs.ModePerm, Size: int64(len(content))}, strings.NewReader(content))
	})
	if err != nil {
		t.Fatal(err)
	}
	go box.Exec(t.Context(), sandbox.Command{Script: script}) //nolint:errcheck // it ends with the test

	server.Name = "mcp-server"
	world := &service.World{Kinds: program.AttachedKinds(), Blobs: blob.Folder(t.TempDir())}
	spec, err := server.Service(t.Context(), world.Blobs, withSidecar())
	if err != nil {
		t.Fatal(err)
	}
	world.Task = new(task.Task{Services: []task.Service{spec}}.WithDefaults())
	t.Cleanup(func() { world.Close() })
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := world.Start(ctx); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(server.URL, "mcp-server") {
		err = world.Attach(ctx, nil, map[string]sandbox.Sandbox{"mcp-server": box})
	} else {
		err = world.Attach(ctx, box, nil)
	}
	tools := map[string]tool.Tool{}
	for _, offered := range world.Tools {
		tools[offered.Name] = offered
	}
	return box, tools, err
}

func wantAnswer(t *testing.T, offered tool.Tool, want string) {
	t.Helper()
	if offered.Call == nil {
		t.Fatal("the tool is not offered")
	}
	if result, err := offered.Call(t.Context(), `{"text":"你好"}`); err != nil || result.Failed || !strings.Contains(result.Value, want) {
		t.Errorf("got %+v, %v; want %q", result, err, want)
	}
}

func TestAttachedGoServer(t *testing.T) {
	binary := goServer(t)
	t.Run("stdio", func(t *testing.T) {
		box, tools, err := attach(t, program.MCPServer{Transport: program.Stdio, Argv: []string{"/server"}}, binary, "")
		if err != nil {
			t.Fatal(err)
		}
		wantAnswer(t, tools["mcp_server_note_add"], `"id":1`)
		wantAnswer(t, tools["mcp_server_note_add"], `"id":2`)
		if err := box.KillAll(t.Context()); err != nil {
			t.Fatal(err)
		}
		_, _ = tools["mcp_server_dump"].Call(t.Context(), "{}") // which may be the one to find that it has ended
		wantAnswer(t, tools["mcp_server_note_add"], `"id":1`)
	})
	t.Run("in a sidecar, late", func(t *testing.T) {
		_, tools, err := attach(t, program.MCPServer{Transport: program.StreamableHTTP, URL: "http://mcp-server:8000/mcp"}, binary, "sleep 0.3; /server :8000")
		if err != nil {
			t.Fatal(err)
		}
		wantAnswer(t, tools["mcp_server_note_add"], `"id":1`)
	})
	t.Run("broken", func(t *testing.T) {
		_, _, err := attach(t, program.MCPServer{Transport: program.Stdio, Argv: []string{"/server"}}, "#!/bin/sh\necho no database >&2; exit 4", "")
		if err == nil {
			t.Fatal("it started")
		}
		wantText(t, err.Error(), "mcp_server", "exit status 4", "no database")
	})
}

func TestAttachedPythonServer(t *testing.T) {
	dir := os.Getenv("TRIALBOX_TEST_MCP_PACKAGES")
	if dir == "" {
		t.Skip("TRIALBOX_TEST_MCP_PACKAGES is not a folder with the mcp package, installed for /usr/bin/python3")
	}
	const run = "PYTHONPATH=/vendor python3 /server "
	for script, server := range map[string]program.MCPServer{
		"":                      {Transport: program.Stdio, Argv: strings.Fields("env " + run + "stdio")},
		run + "sse":             {Transport: program.SSE, URL: "http://localhost:8000/sse"},
		run + "streamable-http": {Transport: program.StreamableHTTP, URL: "http://localhost:8000/mcp"},
	} {
		t.Run(server.Transport, func(t *testing.T) {
			_, tools, err := attach(t, server, pythonServer, script, sandbox.Mount{Source: dir, Target: "/vendor"})
			if err != nil {
				t.Fatal(err)
			}
			wantAnswer(t, tools["mcp_server_add"], "1")
			wantAnswer(t, tools["mcp_server_add"], "2")
		})
	}
}
