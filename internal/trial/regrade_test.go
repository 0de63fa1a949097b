package trial

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trialbox/trialbox/internal/check"
	"github.com/trialbox/trialbox/internal/task"
)

func TestOnlyAnUnchangedMilestoneKeepsItsStep(t *testing.T) {
	milestone := func(path string) task.Check {
		return task.Check{Kind: "file", Settings: json.RawMessage(`{"path":"` + path + `"}`), CheckOptions: task.CheckOptions{Milestone: true}}
	}
	passedAt := func(steps ...int) (r Result) {
		for _, step := range steps {
			r.Checks = append(r.Checks, check.Result{CheckOptions: task.CheckOptions{Milestone: true}, Passed: true, ReachedAt: step})
		}
		r.Steps = 9
		return r
	}
	c := Correction{
		Was: &task.Task{Checks: []task.Check{milestone("a"), milestone("b")}},
		Now: &task.Task{Checks: []task.Check{milestone("c"), milestone("a")}},
	}
	got := passedAt(2, 5)
	c.redate(got, passedAt(2, 5), nil)
	if diff := cmp.Diff(passedAt(9, 2), got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
