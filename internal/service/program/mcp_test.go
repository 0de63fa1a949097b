package program_test

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trialbox/trialbox/internal/service/servicetest"
	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/trial"
)

const oneNote = `state.notes.notes.map(n, n.text) == ["你好"]`

func notesTask(settings string) servicetest.Files {
	return taskWith("environment: {image: none}\nservices:\n  notes: {kind: mcp, folder: notes, "+settings+"}\n", oneNote)
}

func wantTools(t *testing.T, tr *servicetest.Trial, want ...string) {
	t.Helper()
	var names []string
	for _, offered := range tr.Tools() {
		names = append(names, offered.Name)
	}
	if diff := cmp.Diff(want, names); diff != "" {
		t.Errorf("tools (-want +got):\n%s", diff)
	}
}

func TestGoServer(t *testing.T) {
	server := goServer(t)
	start := func(t *testing.T, settings string) *servicetest.Trial {
		t.Parallel()
		files := notesTask(settings)
		files["notes/server"], files["task.yaml"] = server, files["task.yaml"]+"limits: {command_time: 3s}\n"
		return bench().Start(t, files)
	}
	for name, settings := range map[string]string{
		"stdio": `command: ./server, state: {tool: dump}`,
		"http":  `command: "./server 127.0.0.1:80", port: 80, state: {resource: "notes://all"}, tools: [note.add, draw, hang, die]`,
	} {
		t.Run(name, func(t *testing.T) {
			tr := start(t, settings)
			wantTools(t, tr, "notes_die", "notes_draw", "notes_hang", "notes_note_add")
			wantFailure(t, tr.Try("notes_note_add", `{"text":""}`), "a note needs text")
			wantFailure(t, tr.Try("notes_note_add", `[]`), "one JSON object")
			wantFailure(t, tr.Try("notes_hang", `{}`), "did not answer within 3s")
			if added := tr.Try("notes_note_add", `{"text":"你好"}`); added.Output != "saved" || added.Value != `{"id":1,"text":"你好"}` {
				t.Errorf("got the text %q and the value %q", added.Output, added.Value)
			}
			if drawn := tr.Try("notes_draw", `{"text":"GIF89a."}`); len(drawn.Images) != 1 || string(drawn.Images[0].Data) != "GIF89a." {
				t.Errorf("got %+v, want the image", drawn)
			}
			wantOutcome(t, tr, trial.Passed)

			tr = tr.Again()
			wantFailure(t, tr.Try("notes_die", `{}`))
			wantFailure(t, tr.Try("notes_note_add", `{"text":"你好"}`))
			if result := wantOutcome(t, tr, trial.Failed); result.Stop != trajectory.Crashed {
				t.Errorf("the stop is %q after the state was lost", result.Stop)
			}
		})
	}
	t.Run("unknown tool", func(t *testing.T) {
		result := wantOutcome(t, start(t, "command: ./server, tools: drew"), trial.Errored)
		wantText(t, result.Reason, `no tool "drew"`, "draw")
	})
}

const pythonServer = `
import sys
from mcp.server.fastmcp import FastMCP, Image

server = FastMCP("notes", port=8000)
notes: list[dict] = []

@server.tool()
def add(text: str) -> int:
    """Adds a note."""
    notes.append({"id": len(notes) + 1, "text": text})
    return len(notes)

@server.tool()
def draw() -> Image:
    return Image(data=b"GIF89a.", format="gif")

@server.tool()
def dump() -> dict:
    return {"notes": notes}

server.run(sys.argv[1])
`

func TestPythonSDKServer(t *testing.T) {
	dir := os.Getenv("TRIALBOX_TEST_MCP_PACKAGES")
	if dir == "" {
		t.Skip("TRIALBOX_TEST_MCP_PACKAGES is not a folder with the mcp package, installed for /usr/bin/python3")
	}
	for _, command := range []string{"stdio", "streamable-http, port: 8000"} {
		t.Run(strings.Split(command, ",")[0], func(t *testing.T) {
			files := notesTask("env: {PYTHONPATH: vendor}, state: {tool: dump}, command: python3 server.py " + command)
			files["notes/server.py"] = pythonServer
			err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
				if err != nil || entry.IsDir() {
					return err
				}
				data, err := fs.ReadFile(os.DirFS(dir), name)
				files["notes/vendor/"+name] = string(data)
				return err
			})
			if err != nil {
				t.Fatal(err)
			}
			tr := bench().Start(t, files)
			wantTools(t, tr, "notes_add", "notes_draw")
			wantFailure(t, tr.Try("notes_add", `{}`), "text")
			wantText(t, tr.Call("notes_add", `{"text":"你好"}`), "1")
			if drawn := tr.Try("notes_draw", `{}`); len(drawn.Images) != 1 {
				t.Errorf("got %+v, want an image", drawn)
			}
			wantOutcome(t, tr, trial.Passed)
		})
	}
}
