package check

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/sandbox/sandboxtest"
	"github.com/trialbox/trialbox/internal/task"
)

// programEvidence has hidden scripts with no permission to execute, as an embedded suite does.
func programEvidence(t *testing.T) *Evidence {
	backend, evidence := sandboxtest.Backend(t), newEvidence()
	evidence.Sandbox = func(ctx context.Context) (sandbox.Sandbox, error) {
		box, err := backend.Start(ctx, sandbox.Spec{Image: sandbox.HostImage})
		if err != nil {
			return nil, err
		}
		_, err = box.Exec(ctx, sandbox.Command{Script: `mkdir -p /hidden /workspace; cd /hidden
			printf '#!/usr/bin/env bash\necho 1\n' > good
			printf '#!/usr/bin/env -S no-such-language -x\n' > by-env
			printf '#!/opt/no-such-language\n' > by-path
			printf '#!/bin/sh\r\necho 1\r\n' > crlf`})
		return box, err
	}
	return evidence
}

func TestRun(t *testing.T) {
	evidence := programEvidence(t)
	evidence.Answer = "'; exit 1 $(false)\x00" + strings.Repeat("x", 300_000)
	evidence.Task.Artifacts = []string{"/usr/local/bin/calc"}
	for command, message := range map[string]string{
		`/hidden/good`: "",
		`[ $(wc -c < "$TRIALBOX_ANSWER_FILE") = 300019 ]`: "",
		`f () { true; }; f`:                 "",
		`echo 3 rows; echo bad >&2; exit 2`: "wanted exit 0, found exit 2: 3 rows: bad",
		`seq 100000; exit 1`:                "99999 100000",
		`./the-agents-program`:              "exit 127",
		`bash -c 'no-such-program'`:         "exit 127",
		`calc 1+1`:                          "exit 127",
	} {
		wantVerdict(t, command, verdictOf(t, "run", field("command", command), evidence), message)
	}
}

func TestMisbehavingScriptFailsFlagged(t *testing.T) {
	evidence := programEvidence(t)
	for command, message := range map[string]string{
		`echo 1; exit 3`:               "found exit 3",
		`echo 1; printf '%100000s' ''`: "more than 64 KiB",
		`echo 1; sleep 60`:             "no exit within 200ms",
	} {
		evidence.Task.Limits.CheckTime = task.Duration(time.Minute)
		if strings.Contains(command, "sleep") {
			evidence.Task.Limits.CheckTime = task.Duration(200 * time.Millisecond)
		}
		got := verdictOf(t, "script", field("command", command), evidence)
		if wantVerdict(t, command, got, message); !got.Flagged {
			t.Errorf("%s: not flagged", command)
		}
	}
}

func TestMissingProgramIsAFaultOnlyWhenSealed(t *testing.T) {
	evidence := programEvidence(t)
	for command, want := range map[string]string{
		"# why\nMODE=x no-such-program | cat": "no-such-program is not installed",
		"/hidden/gone":                        "/hidden/gone does not exist",
		"bash /hidden/gone.sh":                "/hidden/gone.sh does not exist",
		"/hidden/by-env a":                    "no-such-language is not installed",
		"/hidden/by-path":                     "/opt/no-such-language is not installed",
		"/hidden/crlf":                        "CRLF",
	} {
		evidence.Task.Grading = task.Sealed
		if _, err := build(t, "script", field("command", command)).Check(t.Context(), evidence); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a fault with %q", command, err, want)
		}
		evidence.Task.Grading = task.InPlace
		wantVerdict(t, command, verdictOf(t, "run", field("command", command), evidence), want)
	}
}

func TestTroubleOpeningTheSandbox(t *testing.T) {
	full := errors.New("no space left")
	for _, tt := range []struct {
		grading task.Grading
		err     error
		fault   bool
	}{
		{task.Sealed, full, true},
		{task.InPlace, full, false},
		{task.InPlace, sandbox.ErrLost, true},
	} {
		evidence := newEvidence()
		evidence.Task.Grading = tt.grading
		evidence.Sandbox = func(context.Context) (sandbox.Sandbox, error) { return nil, tt.err }
		got, err := build(t, "run", `{"command": "true"}`).Check(t.Context(), evidence)
		if errors.Is(err, tt.err) != tt.fault || got.Score != 0 || got.Flagged == tt.fault {
			t.Errorf("%s, %v: got %+v, %v", tt.grading, tt.err, got, err)
		}
	}
}

func TestReadScores(t *testing.T) {
	for output, want := range map[string]Verdict{
		"true\r\n": {Score: 1},
		"0.25":     {Score: 0.25, Message: "wanted 1, found 0.25"},
		`{"c": false, "b": 0.5, "a": true}`: {
			Score: 0.5, Message: "wanted 1 for each part, found b = 0.5, c = 0", Parts: map[string]float64{"a": 1, "b": 0.5, "c": 0},
		},
	} {
		if diff := cmp.Diff(want, readScores(output)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", output, diff)
		}
	}
	for _, output := range []string{"", "{}", "[1]", "null", "85", "-0.1", "NaN", `"1"`, `{"a": 1, "b": 2}`, `{"a": {}}`, "testing\n1", "0\n1", `{"a": 1`} {
		if got := readScores(output); got.Score != 0 || !got.Flagged {
			t.Errorf("%q: got %+v, want a flagged 0", output, got)
		}
	}
}
