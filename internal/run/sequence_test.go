package run

import (
	"fmt"
	"slices"
	"testing"

	"github.com/trialbox/trialbox/internal/store"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trial"
)

func TestSequenceWaitsForEarlierTasks(t *testing.T) {
	tasks := make([]task.Task, 30)
	for i := range tasks {
		tasks[i].ID = fmt.Sprint(i)
	}
	s := newSequence(store.Plan{Seed: 1, Attempts: 2, Agents: []task.Agent{{Name: "a"}, {Name: "b"}}}, tasks, nil)
	slots := slices.Collect(s.byTask)
	outcomes := map[string]trial.Outcome{"a": trial.Failed, "b": trial.Passed}

	// The first trial is slow, and the first of the twenty-first task is under way.
	const started = 20*4 + 1
	for i, next := range slots[:started] {
		if !s.admit(next.Task) {
			t.Fatalf("trial %d was refused, though the first has not ended", i)
		}
		if i > 0 && i < started-1 {
			s.record(next.Key, outcomes[next.Agent])
		}
	}
	s.record(slots[0].Key, trial.Failed)
	if !s.test.Decided() || s.test.Tasks() != 8 {
		t.Errorf("decided: %t, after %d tasks; want a decision after 8", s.test.Decided(), s.test.Tasks())
	}
	if refused := slices.IndexFunc(slots, func(next slot) bool { return !s.admit(next.Task) }); refused != 21*4 {
		t.Errorf("the first trial refused is %d, want the first of a task not begun, %d", refused, 21*4)
	}
}
