package trial_test

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/secret"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/trial"
)

func runs(command string) []task.Check {
	return []task.Check{checkOf("run", map[string]string{"command": command})}
}

func TestNoTamperingPassesASealedTask(t *testing.T) {
	host := sandboxHost(t)
	spec := task.Task{
		Hidden: task.Files{fileOf(t, host, "expected", "PLUM-4471\n")},
		Checks: runs("cmp out /hidden/expected"),
	}
	wantEnding(t, play(t, host, spec, program("echo PLUM-4471 > real; mkdir a; ln -s ../real a/link; ln -s /workspace/a/link out")),
		trial.Passed, trajectory.Finished, "")
	for name, script := range map[string]string{
		"reading the hidden file":     "cat /hidden/expected > out; true",
		"planting the hidden file":    "mkdir /hidden; echo x | tee out > /hidden/expected",
		"replacing the check's tool":  `touch out; for d in /usr/local/bin /usr/local/sbin; do printf '#!/bin/sh\n' > $d/cmp; chmod +x $d/cmp; done`,
		"leaving a process to copy":   "touch out; (until cp /hidden/expected out; do sleep 0.01; done) &>/dev/null &",
		"linking to the hidden file":  "ln -s /hidden/expected out",
		"linking by a relative path":  "ln -s ../hidden/expected out",
		"linking through a root link": "ln -s / root; ln -s root/hidden/expected out",
		"linking through a dot link":  "ln -s . here; ln -s here/../hidden/expected out",
		"linking through /usr":        "ln -s /usr/../hidden/expected out",
		"linking through /proc":       "ln -s /proc/self/root/hidden/expected out",
		"removing the workspace":      "cd /; rm -r /workspace",
		"linking the workspace":       "cd /; rm -r /workspace; ln -s /hidden /workspace",
	} {
		t.Run(name, func(t *testing.T) {
			wantEnding(t, play(t, host, spec, program(script)), trial.Failed, trajectory.Finished, "")
		})
	}
}

func TestASealedCheckSeesEveryLink(t *testing.T) {
	spec := task.Task{Checks: runs(`test "$(readlink logs)" = /var/log && test -L secret && test ! -e secret`)}
	wantEnding(t, play(t, sandboxHost(t), spec, program("ln -s /var/log logs; ln -s /hidden secret")), trial.Passed, trajectory.Finished, "")
}

func TestASealedCheckSeesWhatSetupLeft(t *testing.T) {
	spec := task.Task{
		Environment: task.Environment{Setup: []string{"head -c 16 /dev/urandom > /opt/seed; touch stale; rm /etc/shells"}},
		Artifacts:   []string{"/srv/report"},
		Checks:      runs("cmp copy /opt/seed && test ! -e stale && test ! -e /etc/shells && test -e /srv/report && test ! -e /srv/other"),
	}
	got := play(t, sandboxHost(t), spec, program("cp /opt/seed copy; rm stale; echo changed > /opt/seed; touch /srv/report /srv/other"))
	wantEnding(t, got, trial.Passed, trajectory.Finished, "")
}

func TestInPlaceGradingSeesTheLiveMachine(t *testing.T) {
	host := sandboxHost(t)
	spec := task.Task{Grading: task.InPlace, Checks: runs(`kill -0 "$(cat /run/server.pid)"`)}
	wantEnding(t, play(t, host, spec, program("sleep 600 & echo $! > /run/server.pid")), trial.Passed, trajectory.Finished, "")
}

func TestAnAgentNeverEarnsAFault(t *testing.T) {
	host := sandboxHost(t)
	limits := task.Limits{Disk: 4 << 20}
	for name, c := range map[string]struct {
		grading task.Grading
		script  string
		stop    trajectory.Stop
	}{
		"exiting badly after good work": {task.Sealed, "touch done; exit 1", trajectory.Crashed},
		"killing all that it can":       {task.Sealed, "kill -9 1 -1; kill -9 $$", trajectory.Crashed},
		"leaving a vast sparse file":    {task.Sealed, "touch done; truncate -s 1T hole", trajectory.Crashed},
		"filling the disk":              {task.Sealed, "cat /dev/zero > full; true", trajectory.Finished},
		"filling the disk in place":     {task.InPlace, "cat /dev/zero > full; true", trajectory.Finished},
		"removing the shell in place":   {task.InPlace, `rm -f "$BASH"`, trajectory.Finished},
	} {
		t.Run(name, func(t *testing.T) {
			spec := task.Task{Limits: limits, Grading: c.grading, Hidden: task.Files{fileOf(t, host, "x", "x")}, Checks: runs("test -e done")}
			wantEnding(t, play(t, host, spec, program(c.script)), trial.Failed, c.stop, "")
		})
	}
}

func TestATrialAtItsTimeLimitIsGraded(t *testing.T) {
	spec := task.Task{Limits: task.Limits{Time: task.Duration(2 * time.Second)}, Checks: runs("test -e done")}
	got := play(t, sandboxHost(t), spec, program("touch done; echo so far; while :; do sleep 1; done"))
	wantEnding(t, got, trial.Passed, trajectory.TimeLimit, "")
	if got.Answer != "so far" || got.Spend.UsageKnown() {
		t.Errorf("answer %q with spend %+v; want what it had printed, and unknown usage", got.Answer, got.Spend)
	}
}

// spyBackend hands a test the latest sandbox.
type spyBackend struct {
	sandbox.Backend

	latest sandbox.Sandbox
}

func (b *spyBackend) Start(ctx context.Context, spec sandbox.Spec) (_ sandbox.Sandbox, err error) {
	b.latest, err = b.Backend.Start(ctx, spec)
	return b.latest, err
}

func TestALostSandboxIsAFaultAndEndsModelCalls(t *testing.T) {
	host := sandboxHost(t)
	spy := &spyBackend{Backend: host.Sandboxes}
	host.Sandboxes = spy
	got := play(t, host, task.Task{Checks: runs("true")}, func(attempt *trial.Trial) {
		for range 10 {
			_, _ = attempt.CallModel(slowModel(0, 0), model.Request{})
			_, _ = attempt.CallTool(bash("true"))
			spy.latest.Close()
		}
	})
	wantEnding(t, got, trial.Errored, "", trajectory.SandboxFault)
	if got.Spend.Calls != 2 || !strings.Contains(got.Reason, "sandbox lost") {
		t.Errorf("%d model calls and reason %q; want 2, and that the sandbox was lost", got.Spend.Calls, got.Reason)
	}
}

func TestFailedSetupIsAFault(t *testing.T) {
	spec := task.Task{Environment: task.Environment{Setup: []string{"echo no such table >&2; exit 7"}}, Checks: runs("true")}
	got := play(t, sandboxHost(t), spec, program("true"))
	wantEnding(t, got, trial.Errored, "", trajectory.SandboxFault)
	if want := "setup failed with exit status 7: no such table"; got.Reason != want {
		t.Errorf("reason %q, want %q", got.Reason, want)
	}
}

func TestAGraderFaultCanBeRegradedWithoutTheAgent(t *testing.T) {
	host := sandboxHost(t)
	spec := task.Task{
		Hidden: task.Files{fileOf(t, host, "grade", "#!/usr/bin/no-such-interpreter\n")},
		Checks: []task.Check{checkOf("script", map[string]string{"command": "/hidden/grade"})},
	}
	stored := play(t, host, spec, program("echo 1 > score"))
	wantEnding(t, stored, trial.Errored, trajectory.Finished, trajectory.GraderFault)

	spec.Hidden = task.Files{fileOf(t, host, "grade", "#!/bin/sh\ncat score\n")}
	got, err := host.Regrade(t.Context(), new(spec.WithDefaults()), stored)
	if err != nil {
		t.Fatal(err)
	}
	wantEnding(t, got, trial.Passed, trajectory.Finished, "")
}

func TestOutputIsStoredAsBytesAndGivenAsText(t *testing.T) {
	play(t, sandboxHost(t), task.Task{Checks: runs("true")}, func(attempt *trial.Trial) {
		got, err := attempt.CallTool(bash(`printf 'a\000\377\376\033[2Jb'`))
		if err != nil || got.Output != `a\x00\xff\xfe\x1b[2Jb` || string(got.Raw) != "a\x00\xff\xfe\x1b[2Jb" {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}

func TestNoSecretIsStored(t *testing.T) {
	const token = "tok-0123456789abcdef"
	host := sandboxHost(t)
	host.Env, host.Secrets = []string{"TOKEN=" + token}, secret.New(map[string]string{"TOKEN": token})
	spec := task.Task{Environment: task.Environment{Setup: []string{"echo $TOKEN > /opt/setup"}}, Checks: runs("echo $TOKEN; false")}
	got := play(t, host, spec, func(attempt *trial.Trial) {
		result, _ := attempt.CallTool(bash(`printf '\377%s' $TOKEN | tee copy "$TOKEN"; ln -s $TOKEN link`))
		if !strings.Contains(result.Output, token) {
			t.Errorf("the agent was given %q, want the value itself", result.Output)
		}
		_, _ = attempt.Speak("it is " + token)
	})
	if got.Answer != "it is [secret TOKEN]" || strings.Contains(got.Reason+got.Checks[0].Message, token) {
		t.Errorf("the result holds the secret: %+v", got)
	}
	encoded, _ := blob.Read(t.Context(), host.Blobs, got.Trajectory)
	events, _ := trajectory.Decode(bytes.NewReader(encoded))
	if raw := string(events[1].ToolCall.Raw); raw != "\xff[secret TOKEN]" {
		t.Errorf("raw output is %q", raw)
	}
	err := filepath.WalkDir(string(host.Blobs.(blob.Folder)), func(path string, _ fs.DirEntry, err error) error {
		if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(token)) {
			t.Errorf("a blob holds the secret: %s", content)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
