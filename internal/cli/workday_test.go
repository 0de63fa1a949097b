package cli

import (
	"slices"
	"testing"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/suites"
)

func TestWorkdayIsWhatItsPageSays(t *testing.T) {
	tasks, err := newLoader(blob.Folder(t.TempDir())).LoadFS(t.Context(), suites.FS, "workday")
	if err != nil {
		t.Fatal(err)
	}
	counts := map[string]int{}
	for _, spec := range tasks {
		calls := len(slices.DeleteFunc(slices.Clone(spec.Solution.Actions), func(a task.Action) bool { return a.Tool == "" }))
		asks := slices.ContainsFunc(spec.Checks, func(c task.Check) bool { return c.Kind == "asked" && !c.Optional })
		for tag, holds := range map[string]bool{"long": calls >= 15, "faults": spec.Faults != nil, "asks": asks} {
			if tagged := spec.Tags[tag] == "yes"; tagged != holds {
				t.Errorf("%s has %s=%q, but that is %t of it", spec.ID, tag, spec.Tags[tag], holds)
			} else if holds {
				counts[tag]++
			}
		}
		if len(spec.Services) >= 2 {
			counts["two services"]++
		}
		counts[spec.Tags["category"]]++
		counts[spec.Tags[task.LanguageTag]]++

		unskilled := slices.ContainsFunc(spec.Checks, func(c task.Check) bool { return c.Skill == "" || c.Name == "" })
		if len(spec.Checks) < 3 || unskilled || spec.Wrong == nil || spec.Variation == "" {
			t.Errorf("%s needs three checks with names and skills, a wrong solution and values that vary", spec.ID)
		}
	}
	for what, least := range map[string]int{
		"office": 8, "coding": 8, "data": 8, "support": 8, "web": 8, "safety": 8, "en": 24, "zh": 24,
		"two services": 24, "faults": 16, "long": 16, "asks": 8,
	} {
		if counts[what] < least || len(tasks) != 48 {
			t.Errorf("%s: %d of %d tasks, want %d of 48", what, counts[what], len(tasks), least)
		}
	}
}
