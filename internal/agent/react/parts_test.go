package react

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/trialbox/trialbox/internal/agent"
	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
)

func TestPlanWithNoPartsIsReact(t *testing.T) {
	spec := task.Task{Counterpart: &task.Counterpart{Script: []string{"This year's."}}, Limits: task.Limits{Steps: 5}}
	var requests [][]model.Request
	for _, s := range []setup{{kind: agent.React, task: spec}, {settings: only(), task: spec}} {
		f := script(say("Which?"), bash("echo 4"), calls("bash", `{"command":1}`, "track_subtasks", "{}"), trajectory.ModelCall{Finish: trajectory.FinishPaused}, say("4"))
		got := s.play(t, f)
		got.want(t, trajectory.Finished, "4", 5)
		got.wantGuidance(t)
		requests = append(requests, f.requests)
	}
	if diff := cmp.Diff(requests[0], requests[1], cmpopts.IgnoreFields(trajectory.ToolCall{}, "Duration")); diff != "" {
		t.Error(diff)
	}
}

func TestEveryPartIsOnByDefault(t *testing.T) {
	got := setup{}.play(t, script(say("1. Count."), calls("bash", "{}"), say("3"), say("4")))
	got.want(t, trajectory.Finished, "4", 4)
	got.wantGuidance(t, fmt.Sprintf(askToTrack, "track_subtasks"), askForPlan, followPlan, askToReflect, askToVerify)
	wantIn(t, got.calls[0].Output, "missing property 'command'")
}

func TestPlanComesBeforeAction(t *testing.T) {
	got := setup{settings: only("plan")}.play(t, script(bash("touch early"), say("1. Count."), bash("ls"), say("4")))
	got.want(t, trajectory.Finished, "4", 4)
	if wantIn(t, got.calls[0].Output, planFirst); got.calls[1].Output != "" {
		t.Errorf("the call before the plan made %q", got.calls[1].Output)
	}

	both := bash("true")
	both.Text = "1. Count."
	setup{settings: only("plan")}.play(t, script(both, say("4"))).want(t, trajectory.Finished, "4", 2)

	got = setup{settings: only("plan")}.play(t, script(bash("echo a"), bash("echo b"), say("4")))
	if got.want(t, trajectory.Finished, "4", 3); got.calls[1].Output != "b\n" {
		t.Errorf("a model that will not plan was refused again: %q", got.calls[1].Output)
	}
}

func TestSubtasksKeepTheirResults(t *testing.T) {
	got := setup{settings: only("subtasks")}.play(t, script(calls(
		"track_subtasks", `{"subtasks":[{"name":"Find","status":"doing","result":"in /data"},{"name":"Count","status":"todo"}]}`,
		"track_subtasks", `{"subtasks":[{"name":"Count","status":"done"},{"status":"done"}]}`,
		"bash", `{"command":"true"}`,
		"track_subtasks", `{"subtasks":[{"name":"find","status":"done"}]}`,
	), say("4")))
	if want := "[done] Find: in /data\n[todo] Count"; got.calls[3].Output != want || !got.calls[1].Failed {
		t.Errorf("the calls are %+v; want the second failed, and then %q", got.calls, want)
	}
	for _, call := range got.calls {
		if call.Own != (call.Name != "bash") {
			t.Errorf("Own is %v for %s", call.Own, call.Name)
		}
	}
	if name := newSubtasks([]trajectory.Tool{{Name: "track_subtasks"}}).tool.Name; name == "track_subtasks" {
		t.Error("the agent's tool hides the task's")
	}
}

func TestRetriesAreBounded(t *testing.T) {
	settings := only("validate")
	settings["retries"] = 1
	bad := calls("bash", `{"command":7}`, "bash", `{`, "bash", ``)
	got := setup{settings: settings}.play(t, script(bad, bash("true"), bad, calls("read_file", `{"path":"a"}`), bad, say("4")))
	got.want(t, trajectory.InvalidFormat, "", 5)
	wantIn(t, got.calls[0].Output, "not run", "at '/command': got number, want string")
	wantIn(t, got.calls[1].Output, "not JSON")
	wantIn(t, got.calls[2].Output, "missing property 'command'")
}

func TestBadResultIsReportedAndNotRerun(t *testing.T) {
	s := setup{settings: only("validate"), bashReturns: `{"properties":{"n":{"type":"integer"}}}`}
	f := script(bash(`echo >> ran; echo '{"n":"x"}'`), bash("wc -l < ran"), bash("echo no; false"), say("4"))
	got := s.play(t, f)
	if got.want(t, trajectory.Finished, "4", 4); len(got.notes[trajectory.Guidance]) != 1 || got.calls[1].Output != "1\n" {
		t.Fatalf("guidance is %q, and the command ran %q times", got.notes, got.calls[1].Output)
	}
	wantIn(t, got.notes[trajectory.Guidance][0], "at '/n': got string, want integer")
	if returns := f.requests[0].Tools[0].Returns; returns != nil {
		t.Errorf("the model's API was given %s", returns)
	}
	s.play(t, script(bash("echo no"))).want(t, trajectory.InvalidFormat, "", 1+defaultRetries)
}

func TestSchemasReadNoFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "schema.json")
	if err := os.WriteFile(path, []byte(`{"type":"string"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if compile(fmt.Appendf(nil, `{"$ref":%q}`, "file://"+filepath.ToSlash(path))) != nil {
		t.Error("a reference to a file was followed")
	}
}

func TestVerifiesOnlyTheAnswerAndOnlyOnce(t *testing.T) {
	spec := task.Task{Counterpart: &task.Counterpart{Script: []string{"This year's.", "Yes."}}}
	got := setup{settings: only("verify"), task: spec}.play(t, script(say("Which?"), say("All?"), say("3"), bash("true"), say("4")))
	got.want(t, trajectory.Finished, "4", 5)
	got.wantGuidance(t, askToVerify)
}

func TestNoPartCostsTheAnswer(t *testing.T) {
	costly := say("4")
	costly.Spend.Usage.Output = 100
	for name, test := range map[string]struct {
		settings map[string]any
		limits   task.Limits
		model    *fake
		stop     trajectory.Stop
		steps    int
	}{
		"one step":            {nil, task.Limits{Steps: 1}, script(say("4")), trajectory.Finished, 1},
		"two steps":           {nil, task.Limits{Steps: 2}, script(bash("true"), say("4")), trajectory.Finished, 2},
		"verifying runs out":  {only("verify"), task.Limits{Steps: 3}, script(say("4"), bash("true")), trajectory.Finished, 3},
		"verifying is silent": {only("verify"), task.Limits{}, script(say("4"), say(" ")), trajectory.Finished, 2},
		"verifying is cut":    {only("verify"), task.Limits{}, script(say("4"), trajectory.ModelCall{Text: "Well", Finish: trajectory.FinishLength}), trajectory.Finished, 2},
		"tokens run out":      {only("verify"), task.Limits{Tokens: 50}, script(costly), trajectory.TokenLimit, 1},
	} {
		t.Run(name, func(t *testing.T) {
			setup{settings: test.settings, task: limited(test.limits)}.play(t, test.model).want(t, test.stop, "4", test.steps)
		})
	}

	got := setup{settings: only("plan", "reflect"), task: limited(task.Limits{Steps: 3})}.play(t, script(say("1. Count."), bash("true"), say("4")))
	got.wantGuidance(t, askForPlan, followPlan, lastStep)
}

func TestSettingsAreValidated(t *testing.T) {
	for want, settings := range map[string]planSettings{
		"retries cannot be -1":         {Retries: new(-1)},
		"context_tokens cannot be 128": {reactSettings: reactSettings{ContextTokens: 128}},
	} {
		if err := settings.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
