package replay

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
)

func TestARecordingIsSplitAtEachStagesInstruction(t *testing.T) {
	stages := []*task.Task{{Instruction: "go on\n"}, {Instruction: "go on\n"}, {Instruction: "finish"}}
	end := trajectory.End{Stop: trajectory.Crashed}
	whole := recording{
		Opening: []string{"go on"}, End: end,
		Turns: []turn{{Text: "which?", Heard: []string{"this"}}, {Text: "one", Heard: []string{"go on"}}, {Text: "two"}},
	}
	for i, want := range []*recording{
		{Opening: []string{"go on"}, Turns: []turn{{Text: "which?", Heard: []string{"this"}}, {Text: "one"}}},
		{Opening: []string{"go on"}, Turns: []turn{{Text: "two"}}, End: end},
		{},
	} {
		if diff := cmp.Diff(want, whole.ofStage(stages, i), cmp.AllowUnexported(recording{})); diff != "" {
			t.Errorf("stage %d: %s", i+1, diff)
		}
	}
}
