package program_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trialbox/trialbox/internal/service/program"
	"github.com/trialbox/trialbox/internal/service/servicetest"
	"github.com/trialbox/trialbox/internal/trial"
)

func bench() servicetest.Bench { return servicetest.Bench{Services: program.Kinds()} }

// taskWith returns a task with an instruction and a check, and the given further fields.
func taskWith(fields, expect string) servicetest.Files {
	return servicetest.Files{"task.yaml": "instruction: Do it.\nchecks:\n  - expect: >-\n      " + expect + "\n" + fields}
}

// goServer builds testdata/server.
func goServer(t *testing.T) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "server")
	build := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s", "-o", file, "./testdata/server")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func wantText(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want it to hold %q", got, want)
		}
	}
}

func wantFailure(t *testing.T, result trial.ToolResult, wants ...string) {
	t.Helper()
	if !result.Failed {
		t.Errorf("%s did not fail", result.Name)
	}
	wantText(t, result.Output, wants...)
}

func wantOutcome(t *testing.T, tr *servicetest.Trial, want trial.Outcome) trial.Result {
	t.Helper()
	result := tr.Finish()
	if result.Outcome != want {
		t.Errorf("the trial %s (%s), want %s", result.Outcome, result.Reason, want)
	}
	return result
}
