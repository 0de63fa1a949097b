package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/analysis"
	"github.com/trialbox/trialbox/internal/benchmark/swebench"
	"github.com/trialbox/trialbox/internal/plain"
	"github.com/trialbox/trialbox/internal/store"
	"github.com/trialbox/trialbox/internal/task"
)

// exportPredictions writes an empty patch for a trial that left none, so that it still counts.
func (a *app) exportPredictions(ctx context.Context, st *store.Store, summary analysis.Summary, o exportOptions) error {
	trials, err := predictingTrials(summary, o)
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(a.stdout)
	encoder.SetEscapeHTML(false)
	for _, listed := range trials {
		t, err := st.FindTrial(ctx, listed.ID)
		if err != nil {
			return err
		}
		patch, whyNone, err := swebench.Patch(ctx, st.Blobs(), t.Result)
		if err != nil {
			return fmt.Errorf("trial %s: %w", t.ID, err)
		}
		if whyNone != "" {
			a.say("warning: %s has an empty patch: %s", plain.Line(t.Task.ID, 80), whyNone)
		}
		if err := encoder.Encode(swebench.Prediction{InstanceID: t.Task.ID, Model: t.Agent, Patch: patch}); err != nil {
			return err
		}
	}
	return nil
}

// predictingTrials returns one trial for each instance.
func predictingTrials(summary analysis.Summary, o exportOptions) ([]store.Trial, error) {
	instances := map[task.Key]bool{}
	for _, t := range summary.Tasks {
		instances[t.Key] = swebench.IsInstance(t)
	}
	trials := slices.DeleteFunc(slices.Clone(summary.Trials), func(t store.Trial) bool { return !instances[t.Task] })
	var agents []string
	attempts := 0
	for _, t := range trials {
		if attempts = max(attempts, t.Attempt); !slices.Contains(agents, t.Agent) {
			agents = append(agents, t.Agent)
		}
	}
	switch named := plain.Text(strings.Join(agents, ", ")); {
	case len(trials) == 0:
		return nil, errors.New("the run has no trials of SWE-bench instances; those come from a suite named swebench:PATH")
	case o.agent == "" && len(agents) > 1:
		return nil, fmt.Errorf("a file of predictions is one agent's; choose with --agent among %s", named)
	case o.agent != "" && !slices.Contains(agents, o.agent):
		return nil, fmt.Errorf("the run has no agent %q; it has %s", o.agent, named)
	case o.attempt == 0 && attempts > 1, o.attempt < 0, o.attempt > attempts:
		return nil, fmt.Errorf("a file of predictions is of one attempt; choose with --attempt from 1 to %d", attempts)
	}
	return slices.DeleteFunc(trials, func(t store.Trial) bool {
		return o.agent != "" && t.Agent != o.agent || o.attempt != 0 && t.Attempt != o.attempt
	}), nil
}
