package swebench

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/trialbox/trialbox/internal/plain"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trial"
)

// shownLines is how much of the end of a log an error shows.
const shownLines = 25

// A Survey is what the tests did before and after a fix.
type Survey struct {
	FailToPass, PassToPass []string
	Unsteady               []string // passed in one of two runs after it, and are left out
}

// Survey names the draft's tests by running them, each time on a new machine of the staged task: once without the fix, and twice with it.
func (d *Draft) Survey(ctx context.Context, host *trial.Host, staged task.Task) (Survey, error) {
	tests, err := d.instance.tests()
	if err != nil {
		return Survey{}, err
	}
	var logs [3]string
	var found [3]results
	for i, change := range []string{"", d.instance.Patch, d.instance.Patch} {
		if logs[i], err = runAlone(ctx, host, staged, tests, change); err != nil {
			return Survey{}, err
		}
		found[i] = logReader(tests.Format)(logs[i])
	}
	s := compare(found[0], found[1], found[2])
	if s.FailToPass == nil {
		return s, fmt.Errorf("no test fails before the fix and passes after it; see that --test runs the commit's tests, "+
			"and that --image and --setup give them what they need\n\nBefore the fix:\n%s\n\nAfter it:\n%s", ending(logs[0]), ending(logs[1]))
	}
	d.instance.FailToPass, d.instance.PassToPass = s.FailToPass, append(testNames{}, s.PassToPass...)
	return s, nil
}

func compare(before, after, again results) (s Survey) {
	all := maps.Clone(after)
	maps.Copy(all, again)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		switch {
		case after[name] != passed && again[name] != passed:
		case after[name] != again[name]:
			s.Unsteady = append(s.Unsteady, name)
		case before[name] == passed:
			s.PassToPass = append(s.PassToPass, name)
		default:
			s.FailToPass = append(s.FailToPass, name)
		}
	}
	return s
}

func runAlone(ctx context.Context, host *trial.Host, staged task.Task, tests testRun, change string) (log string, _ error) {
	t, err := host.Start(ctx, trial.Order{Task: &staged, Attempt: 1, TryID: strings.ToLower(rand.Text())})
	if err != nil {
		return "", err
	}
	defer t.Close()
	if t.Context().Err() != nil {
		if err := t.Freeze(ctx); err != nil {
			return "", err
		}
		events := t.Evidence().Events
		return "", errors.New(events[len(events)-1].End.Detail)
	}
	ran, err := bench{t.Sandbox(), time.Duration(staged.Limits.CheckTime)}.test(ctx, tests, strings.NewReader(change))
	switch {
	case err != nil:
		return "", err
	case ran.TimedOut:
		return "", fmt.Errorf("the tests did not end within %s; choose fewer with --test\n\n%s", staged.Limits.CheckTime, ending(ran.Stdout.String()))
	}
	return ran.Stdout.String(), nil
}

func ending(log string) string {
	lines := strings.Split(strings.TrimSpace(log), "\n")
	lines = lines[max(0, len(lines)-shownLines):]
	for i, line := range lines {
		lines[i] = "  " + plain.Line(line, 200)
	}
	return strings.Join(lines, "\n")
}
