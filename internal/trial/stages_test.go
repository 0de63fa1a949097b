package trial_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/trial"
)

// staged names the tasks a, b and c, unless they have a stage already, and makes one of them.
func staged(stages ...task.Task) task.Task {
	for i := range stages {
		if stages[i].Stage == nil {
			stages[i].Stage = &task.Stage{Name: "abc"[i : i+1]}
		}
	}
	stages[0].Stage.Later = stages[1:]
	return stages[0]
}

func saying(instruction, wanted string) task.Task {
	return task.Task{
		Instruction: instruction, Environment: task.Environment{Image: task.NoImage},
		Limits: task.Limits{Steps: 1}, Checks: []task.Check{answerIs(wanted)},
	}
}

func echo(attempt *trial.Trial) { _, _ = attempt.Speak(attempt.Task.Instruction) }

// obey runs the instruction.
func obey(attempt *trial.Trial) { program(attempt.Task.Instruction)(attempt) }

func TestHowStagesAreScored(t *testing.T) {
	with := func(spec task.Task, stage task.Stage) task.Task {
		spec.Stage = &stage
		return spec
	}
	right, wrong := saying("x", "x"), saying("x", "y")
	for name, c := range map[string]struct {
		spec   task.Task
		score  float64
		tried  int
		reason string
	}{
		"all pass":         {staged(right, right, right), 1, 3, ""},
		"a failure first":  {staged(wrong, right), 0.5, 2, "a: "},
		"the last counts":  {staged(with(wrong, task.Stage{Name: "a", LastCounts: true}), right), 1, 2, "a: "},
		"least is missed":  {staged(right, with(wrong, task.Stage{Name: "b", Least: map[string]float64{"": 0.5}}), right), 0.5, 2, "b: "},
		"least is met":     {staged(with(right, task.Stage{Name: "a", Least: map[string]float64{"": 1}}), right), 1, 2, ""},
		"a part is absent": {staged(with(right, task.Stage{Name: "a", Least: map[string]float64{"style": 0}}), right), 1, 1, "a: there is no score style"},
	} {
		t.Run(name, func(t *testing.T) {
			got := play(t, bareHost(t), c.spec, echo)
			if got.Score != c.score || len(got.Checks) != c.tried || got.Steps != c.tried ||
				!strings.HasPrefix(got.Reason, c.reason) || (got.Outcome == trial.Passed) != (c.reason == "") {
				t.Errorf("got %+v; want a score of %v from %d stages, and the reason %q", got, c.score, c.tried, c.reason)
			}
		})
	}
}

func TestAGraderFaultHidesNoEarlierFailure(t *testing.T) {
	right, wrong, broken := saying("x", "x"), saying("x", "y"), saying("x", "x")
	broken.Checks = []task.Check{checkOf("judge", map[string]string{"rubric": "Is it x?"})} // and the host has no judge
	got := play(t, bareHost(t), staged(right, wrong, broken), echo)
	if wantEnding(t, got, trial.Failed, trajectory.Finished, ""); got.Score != 1.0/3 || !got.Flagged || !strings.HasPrefix(got.Reason, "b: ") {
		t.Errorf("got %+v; want a flagged third, and b's reason", got)
	}
	wantEnding(t, play(t, bareHost(t), staged(right, broken), echo), trial.Errored, trajectory.Finished, trajectory.GraderFault)
}

func TestStagesShareATrajectory(t *testing.T) {
	host, spec := bareHost(t), staged(saying("one", "one"), saying("two", "two"))
	got := play(t, host, spec, echo)
	encoded, _ := blob.Read(t.Context(), host.Blobs, got.Trajectory)
	events, _ := trajectory.Decode(bytes.NewReader(encoded))
	var told []string
	for _, event := range events {
		switch {
		case event.Message != nil:
			told = append(told, event.Message.Text)
		case event.Note != nil:
			told = append(told, "stage "+event.Note.Text)
		case event.End != nil:
			told = append(told, "end")
		}
	}
	if diff := cmp.Diff([]string{"one", "one", "stage b", "two", "two", "end"}, told); diff != "" {
		t.Error(diff)
	}
	if name := got.Checks[1].Name; !strings.HasPrefix(name, "b: ") {
		t.Errorf("the second stage's check is called %q", name)
	}
	if _, err := host.Regrade(t.Context(), &spec, got); err == nil {
		t.Error("the last stage's evidence was graded as the first's")
	}
}

func TestStagesShareAMachine(t *testing.T) {
	host := sandboxHost(t)
	spec := staged(
		task.Task{Instruction: "sleep 600 & echo $! > pid", Checks: runs("test -s pid")},
		task.Task{Instruction: "kill -0 $(cat pid)", Grading: task.InPlace, Hidden: task.Files{fileOf(t, host, "key", "k")}, Checks: runs("test -e /hidden/key")},
		task.Task{
			Instruction: "test ! -e /hidden && cp made out", Checks: runs("grep given out"),
			Environment: task.Environment{Placed: task.Files{fileOf(t, host, "in", "given")}, Commands: []task.Command{{Shell: "cp in made"}}},
		},
	)
	wantEnding(t, play(t, host, spec, obey), trial.Passed, trajectory.Finished, "")
}

func TestALaterSetupThatFailsIsTheAgentsFailure(t *testing.T) {
	spec := staged(
		task.Task{Instruction: "touch blocker", Checks: runs("true")},
		task.Task{Environment: task.Environment{Commands: []task.Command{{Shell: "mkdir blocker"}}}, Checks: runs("true")},
		task.Task{Checks: runs("true")},
	)
	got := play(t, sandboxHost(t), spec, obey)
	if wantEnding(t, got, trial.Failed, trajectory.Crashed, ""); got.Score != 0.5 {
		t.Errorf("score %v, want 0.5", got.Score)
	}
}
