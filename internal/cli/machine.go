package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/trialbox/trialbox/internal/plain"
	"github.com/trialbox/trialbox/internal/run"
	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/sandbox/native"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trial"
)

// starter is the suite that must give a result on any machine.
const starter = "starter"

// lacks maps what this machine lacks, with its remedy, to the labels of the tasks that need it.
type lacks map[string][]string

// findLacks starts a sandbox if any task needs one, and looks in it for the programs that they need.
// The agents of some tasks need a sandbox that the tasks do not.
func findLacks(ctx context.Context, host *trial.Host, tasks []task.Task, forAgents map[task.Key]bool) (lacks, error) {
	var sandboxed []string
	needing := map[string][]string{}
	labels := task.Labels(tasks)
	for _, t := range tasks {
		if forAgents[t.Key] || host.Services.NeedSandbox(t) {
			sandboxed = append(sandboxed, labels[t.Key])
		}
		needs := slices.Clone(t.Environment.Needs)
		for _, s := range t.Services {
			needs = append(needs, host.Services[s.Kind].Needs...)
		}
		for _, program := range slices.Compact(slices.Sorted(slices.Values(needs))) {
			needing[program] = append(needing[program], labels[t.Key])
		}
	}
	if sandboxed == nil {
		return nil, nil
	}
	if err := trySandbox(ctx, host); err != nil {
		return lacks{"a sandbox: " + err.Error(): sandboxed}, context.Cause(ctx)
	}
	missing, err := missingPrograms(ctx, host.Sandboxes, slices.Sorted(maps.Keys(needing)))
	found := lacks{}
	for _, program := range missing {
		name, _, _ := strings.Cut(program, "|")
		found[name+", which is not in /usr/bin or /usr/local/bin: "+howToGet(name)] = needing[program]
	}
	return found, err
}

// trySandbox starts one, so that a machine that cannot says why before any trial does.
func trySandbox(ctx context.Context, host *trial.Host) error {
	_, err := host.Sandboxes.(*native.Backend).Describe(ctx)
	return err
}

// missingPrograms returns those that the host image does not have. One may have several names, with | between them.
func missingPrograms(ctx context.Context, on sandbox.Backend, programs []string) ([]string, error) {
	if len(programs) == 0 {
		return nil, nil
	}
	box, err := on.Start(ctx, sandbox.Spec{Image: sandbox.HostImage})
	if err != nil {
		return nil, err
	}
	defer box.Close()
	const script = `for program; do IFS='|' read -ra names <<<"$program"; [[ $(type -P -- "${names[@]}") ]] || echo "$program"; done`
	ran, err := sandbox.Run(ctx, box, sandbox.Command{Script: script, Args: programs}, time.Minute, 1<<20)
	return slices.DeleteFunc(strings.Split(ran.Stdout.String(), "\n"), func(line string) bool { return line == "" }), err
}

func howToGet(program string) string {
	if program == "chromium" {
		return "install it with `sudo apt install chromium` on Debian or `sudo dnf install chromium` on Fedora; Ubuntu's snap cannot be seen from a sandbox"
	}
	return fmt.Sprintf("install it with the system's package manager, as in `sudo apt install %s`", plain.Line(program, 60))
}

// sentences says which tasks need what.
func (l lacks) sentences() (all []string) {
	for _, lack := range slices.Sorted(maps.Keys(l)) {
		verb := cmp.Or(map[int]string{1: "needs"}[len(l[lack])], "need")
		all = append(all, fmt.Sprintf("%s (%s) %s %s", plain.Count(len(l[lack]), "task"), someOf(l[lack]), verb, lack))
	}
	return all
}

func (l lacks) err() error {
	if len(l) == 0 {
		return nil
	}
	return errors.New(strings.Join(l.sentences(), "\n"))
}

// admitToMachine refuses a run that has tasks which this machine cannot run or, if it may, takes them out of a new one.
func (a *app) admitToMachine(ctx context.Context, runner *run.Runner, forAgents map[task.Key]bool, skip bool) error {
	plan := &runner.Run.Plan
	found, err := findLacks(ctx, runner.Host, runner.Tasks, forAgents)
	if err != nil || len(found) == 0 {
		return err
	}
	labels, unsupported := task.Labels(runner.Tasks), slices.Compact(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(found))...))))
	kept := slices.DeleteFunc(slices.Clone(runner.Tasks), func(t task.Task) bool {
		_, out := slices.BinarySearch(unsupported, labels[t.Key])
		return out
	})
	switch {
	case len(kept) == 0 || runner.Run.ID != "":
		return found.err()
	case !skip && !slices.Equal(plan.Origin.Suites, []string{starter}):
		return fmt.Errorf("%w\nTo run the other %s, add --skip-unsupported", found.err(), plain.Count(len(kept), "task"))
	}
	for _, sentence := range found.sentences() {
		a.say("Left out: %s", sentence)
	}
	runner.Tasks, plan.Unsupported = kept, unsupported
	return nil
}
