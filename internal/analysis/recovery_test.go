package analysis

import (
	"testing"

	"github.com/trialbox/trialbox/internal/diagnosis"
	"github.com/trialbox/trialbox/internal/store"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/trial"
)

func TestRecoveryCountsFaultsThatFiredAndTwinsOnce(t *testing.T) {
	mended := diagnosis.Injected{Kind: trajectory.Fail, Recoverable: true, Recovered: true}
	left := diagnosis.Injected{Kind: trajectory.Fail, Recoverable: true}
	changed := diagnosis.Injected{Kind: trajectory.Change}
	s := Summary{Agents: []Agent{{}}}
	add := func(id, twin string, outcome trial.Outcome, injected ...diagnosis.Injected) {
		var tried store.Trial
		tried.Outcome, tried.Diagnosis.Injected = outcome, injected
		s.Tasks = append(s.Tasks, task.Task{Key: task.Key{ID: id}, Tags: map[string]string{task.TwinTag: twin}, Faults: []task.Fault{{}}})
		s.Agents[0].Cells = append(s.Agents[0].Cells, Cell{1, []store.Trial{tried}})
	}
	if add("unmet", "", trial.Passed); recoveries(s) != nil {
		t.Fatal("a fault that never fired is reported")
	}
	add("en", "order", trial.Passed, mended, changed)
	add("zh", "order", trial.Passed, mended)
	add("other", "", trial.Failed, left)

	got := recoveries(s)[0]
	if got.Trials != 3 || got.Passed != 2 || got.Faults != 3 || got.Recovered != 2 {
		t.Errorf("counted %+v", got.Recovery)
	}
	if got.PassRate.N != 2 || got.PassRate.Value != 0.5 || got.RecoveryRate.N != 2 || got.RecoveryRate.Value != 0.5 {
		t.Errorf("estimated %+v", got.Recovery)
	}
	if len(got.Kinds) != 2 || got.Kinds[1].Kind != trajectory.Change || got.Kinds[1].Trials != 1 || got.Kinds[1].RecoveryRate.Defined() {
		t.Errorf("by kind: %+v", got.Kinds)
	}
}

func TestAnotherSimulatedUserIsWarnedOf(t *testing.T) {
	if got := gradingWarnings(Side{Run: "a", User: "p/one"}, Side{Run: "b", User: "p/two"}); len(got) != 1 {
		t.Errorf("got %q", got)
	}
}
