package trial_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/trial"
)

const moment = task.Duration(10 * time.Millisecond)

func shellProcess(script string) *task.Process {
	return &task.Process{Entrypoint: &[]string{"sh", "-c"}, Command: &[]string{script}}
}

func changesOf(t *testing.T, host *trial.Host, result trial.Result) (changes []string) {
	t.Helper()
	before, _ := blob.ReadJSON[task.Files](t.Context(), host.Blobs, result.Before)
	after, _ := blob.ReadJSON[task.Files](t.Context(), host.Blobs, result.After)
	for _, change := range task.Diff(before, after) {
		changes = append(changes, string(change.Kind)+" "+change.Path)
	}
	return changes
}

func TestAnEnvironmentIsMadeInOrder(t *testing.T) {
	host := sandboxHost(t)
	host.Env = []string{"PASSED=by the user"}
	spec := task.Task{
		Environment: task.Environment{
			Workdir:  "/srv/app",
			HostEnv:  map[string]task.HostValue{"A": {From: "PASSED"}, "B": {From: "PASS", Fallback: new("fallback")}},
			Placed:   task.Files{fileOf(t, host, "log", "placed\n"), fileOf(t, host, "/opt/tool", "")},
			Process:  shellProcess("until grep -q command log; do sleep 0.01; done; sleep 0.1; echo process >> log; sleep 600"),
			Setup:    []string{"echo setup >> log"},
			Commands: []task.Command{{Shell: "echo command >> log"}},
			Health:   &task.Health{Command: "grep process log", Retries: 1, StartPeriod: task.Duration(time.Minute), StartInterval: moment},
		},
		Checks: append(runs("test -e /opt/tool"), answerIs("placed setup command process by the user fallback")),
	}
	wantEnding(t, play(t, host, spec, program("echo $(cat log) $A $B")), trial.Passed, trajectory.Finished, "")
}

func TestAnEnvironmentThatCannotBeMadeIsAFault(t *testing.T) {
	host := sandboxHost(t)
	patient := &task.Health{Command: "false", Retries: 1000}
	for want, env := range map[string]task.Environment{
		"pass it with --env KEY":                             {HostEnv: map[string]task.HostValue{"A": {From: "KEY"}}},
		"process, sh, failed with exit status 3: no port":    {Process: shellProcess("echo no port >&2; exit 3"), Health: patient},
		"the healthcheck failed with exit status 1: not yet": {Health: &task.Health{Command: "echo not yet; false", Interval: moment}},
		"there is no sidecar db":                             {Commands: []task.Command{{Shell: "true", Sidecar: "db"}}},
		"as the user no-such-user":                           {User: "no-such-user"},
	} {
		got := play(t, host, task.Task{Environment: env, Checks: runs("true")}, program("true"))
		if wantEnding(t, got, trial.Errored, "", trajectory.SandboxFault); !strings.Contains(got.Reason, want) {
			t.Errorf("reason %q, want %q in it", got.Reason, want)
		}
	}
}

func TestOnlyChangesAreKept(t *testing.T) {
	host := sandboxHost(t)
	spec := task.Task{
		OnlyChanges: true, Environment: task.Environment{Workdir: "/etc", Setup: []string{"touch kept gone edited"}},
		Checks: runs("test -e passwd -a -e kept -a -s edited -a -e new -a ! -e gone -a ! -e shells -a ! -e /opt/elsewhere"),
	}
	got := play(t, host, spec, program("rm gone shells; echo x > edited; touch new /opt/elsewhere"))
	wantEnding(t, got, trial.Passed, trajectory.Finished, "")
	want := []string{"modified /etc/edited", "deleted /etc/gone", "added /etc/new", "deleted /etc/shells"}
	if diff := cmp.Diff(want, changesOf(t, host, got)); diff != "" {
		t.Error(diff)
	}
}

func TestChangesTooLargeToShowAreCut(t *testing.T) {
	host := sandboxHost(t)
	spec := task.Task{OnlyChanges: true, Grading: task.InPlace, Checks: runs("test -e hole")}
	got := play(t, host, spec, program("truncate -s 1T hole; touch small"))
	wantEnding(t, got, trial.Passed, trajectory.Finished, "")
	if changes := changesOf(t, host, got); !got.FilesCut || !cmp.Equal(changes, []string{"added /workspace/small"}) {
		t.Errorf("cut is %v, and the changes are %q", got.FilesCut, changes)
	}
}

func TestAGraderGetsOnlyWhatIsExported(t *testing.T) {
	host := sandboxHost(t)
	spec := task.Task{
		OnlyChanges: true, Artifacts: []string{"/srv/report"},
		Collect: []task.Command{{Shell: "false"}, {Shell: "touch out/collected"}},
		Exports: []task.Export{{Path: "out", Exclude: []string{"*.tmp", "cache"}}, {Path: "/missing"}},
		Hidden:  task.Files{fileOf(t, host, "key", "")},
		Grader: &task.Environment{
			Image: sandbox.HostImage, Workdir: "/opt/grader",
			Placed: task.Files{fileOf(t, host, "own", "")}, Commands: []task.Command{{Shell: "cp own made"}},
		},
		Checks: runs(`test -e made -a -e /hidden/key -a -e /srv/report && cd /workspace && test "$(echo $(find . -type f | sort))" = "./out/collected ./out/deep/kept"`),
	}
	spec = spec.WithDefaults()
	got := play(t, host, spec, program("mkdir -p out/deep/cache; touch private /srv/report out/deep/{kept,a.tmp,cache/b}"))
	wantEnding(t, got, trial.Passed, trajectory.Finished, "")
	again, err := host.Regrade(t.Context(), &spec, got)
	if err != nil {
		t.Fatal(err)
	}
	wantEnding(t, again, trial.Passed, trajectory.Finished, "")
}
