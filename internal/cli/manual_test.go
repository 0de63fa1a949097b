package cli_test

import (
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/trialbox/trialbox/internal/model/modeltest"
	"github.com/trialbox/trialbox/internal/sandbox/sandboxtest"
	"github.com/trialbox/trialbox/internal/trajectory"
)

// TestTheManualsCommandsWork runs the trialbox commands in each page's sh blocks, in order, in a new folder.
// A command that needs the reader's own files or ids belongs in a text block.
func TestTheManualsCommandsWork(t *testing.T) {
	sandboxtest.Backend(t)
	server := httptest.NewServer(modeltest.Handler(func(modeltest.Request) modeltest.Reply {
		return modeltest.Reply{Text: "I cannot tell.", Usage: &trajectory.Usage{Fresh: 100, Output: 5}}
	}))
	t.Cleanup(server.Close)
	blocks := regexp.MustCompile("(?s)```sh\n(.*?)```")
	commands := regexp.MustCompile(`(?m)^(?:trialbox|go run \./cmd/trialbox) (.*)`)

	pages, _ := filepath.Glob("../../docs/*.md")
	found := 0
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		dir := t.TempDir()
		for _, block := range blocks.FindAllSubmatch(text, -1) {
			for _, command := range commands.FindAllSubmatch(block[1], -1) {
				found++
				cmd := exec.CommandContext(t.Context(), "bash", "-c", "trialbox "+string(command[1]))
				cmd.Dir = dir
				cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "OPENAI_BASE_URL=" + server.URL, "ANTHROPIC_BASE_URL=" + server.URL}
				if out, err := cmd.CombinedOutput(); err != nil {
					t.Errorf("%s: %s: %v\n%s", page, command[0], err, out)
				}
			}
		}
	}
	if found == 0 {
		t.Error("the manual has no commands")
	}
}
