package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/trialbox/trialbox/internal/run"
	"github.com/trialbox/trialbox/internal/store"
)

// Bounds on one run, well above what users bring.
const (
	maxParallel = 1024
	maxTrials   = 10_000_000
)

type runOptions struct {
	plan        store.Plan
	sandbox     string
	resume      string
	retryErrors bool
	json, quiet bool

	flags *pflag.FlagSet
}

func (a *app) runCommand() *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:   "run SUITE...",
		Short: "Run agents on tasks, grade them and report",
		Long: `Run gives each task to each agent, in a sandbox of its own, and reports how they did.

SUITE is a folder, a suite.yaml, a task.yaml, a shipped suite (starter), or a
benchmark's data as FORMAT:PATH (agentbench-os). Several agents and models make
a matrix. With neither, the reference solutions run.`,
		Example: `  trialbox run starter
  trialbox run starter --model openai/gpt-5-mini --attempts 3 --budget 2
  trialbox run my-suite --agent terse.yaml --agent careful.yaml --tag language=zh
  trialbox run --resume last --retry-errors`,
		RunE: func(cmd *cobra.Command, args []string) error {
			o.flags, o.plan.Origin.Suites = cmd.Flags(), args
			if err := o.validate(); err != nil {
				return usageError(cmd, err)
			}
			return a.run(cmd.Context(), o)
		},
		ValidArgsFunction: cobra.FixedCompletions(shippedSuites(), cobra.ShellCompDirectiveDefault),
	}
	f, origin := cmd.Flags(), &o.plan.Origin
	f.SortFlags = false
	f.StringArrayVar(&origin.Agents, "agent", nil, "an `agent` to test: a built-in one, a preset, cmd:SHELL, host:SHELL, replay:FILE, a URL or a YAML file (repeatable)")
	f.StringArrayVar(&origin.Models, "model", nil, "a model as `PROVIDER/NAME`, for each agent that takes one (repeatable)")
	f.IntVar(&o.plan.Attempts, "attempts", 1, "trials of each agent at each task")
	f.IntVar(&o.plan.Parallel, "parallel", 4, "trials at a time")
	f.StringArrayVar(&origin.Tasks, "task", nil, "only tasks whose id matches this `glob` (repeatable)")
	f.StringArrayVar(&origin.Tags, "tag", nil, "only tasks with this tag, as `KEY=VALUE` (repeatable)")
	f.StringVar(&origin.Match, "match", "", "`how` a spreadsheet's expected answers are matched, where it does not say: exact, contains, number or meaning")
	f.StringVar(&o.plan.Judge, "judge", "", "the model that judges for all agents, as `PROVIDER/NAME`")
	f.Float64Var(&o.plan.Budget, "budget", 0, "make no model call once this many US `dollars` are spent")
	f.StringArrayVar(&o.plan.Env, "env", nil, "give sandboxes the variable of this `name`; its value is never stored (repeatable)")
	f.BoolVar(&o.plan.AllowHost, "allow-host", false, "let tasks run the commands in their host section on this machine")
	f.StringVar(&o.plan.Gateway, "gateway", "", "the `address` at which agents outside a sandbox reach the gateway (default: any loopback port)")
	f.StringVar(&o.sandbox, "sandbox", "auto", "the `kind` of sandbox: auto or native")
	f.StringVar(&o.resume, "resume", "", "finish this `run`: an id, a prefix of one, or last")
	f.BoolVar(&o.retryErrors, "retry-errors", false, "with --resume, also run the errored trials again")
	f.BoolVar(&o.json, "json", false, "print the results as JSON")
	f.BoolVar(&o.quiet, "quiet", false, "show no progress")
	complete(cmd, "agent", cobra.FixedCompletions(namedAgents(), cobra.ShellCompDirectiveDefault))
	complete(cmd, "sandbox", choices("auto", "native"))
	complete(cmd, "match", choices("exact", "contains", "number", "meaning"))
	complete(cmd, "resume", a.completeRuns)
	return cmd
}

func (o runOptions) validate() error {
	plan := o.plan
	switch {
	case plan.Attempts < 1:
		return errors.New("--attempts must be at least 1")
	case plan.Parallel < 1 || plan.Parallel > maxParallel:
		return fmt.Errorf("--parallel must be from 1 to %d", maxParallel)
	case plan.Budget < 0 || math.IsNaN(plan.Budget) || math.IsInf(plan.Budget, 0):
		return errors.New("--budget must be an amount in US dollars, such as 2.50")
	case o.sandbox != "auto" && o.sandbox != "native":
		return fmt.Errorf("this version has no %q sandbox; use auto or native", o.sandbox)
	case o.resume != "":
		return o.validateResume()
	case o.retryErrors:
		return errors.New("--retry-errors goes with --resume RUN")
	case o.flags.Changed("budget") && plan.Budget == 0:
		return errors.New("--budget must be above 0; leave it out for no budget")
	case len(plan.Origin.Suites) == 0:
		return errors.New("name a suite; for a first result, try: trialbox run starter")
	}
	return nil
}

func (a *app) run(ctx context.Context, o runOptions) error {
	runner := &run.Runner{RetryErrors: o.retryErrors, Warn: func(err error) { a.say("warning: %v", err) }}
	var err error
	if o.resume != "" { // so that a mistyped --store makes no new one
		if err := a.withStore(ctx, func(*store.Store) error { return nil }); err != nil {
			return err
		}
	}
	if err := refuseStoreInTask(a.storeDir); err != nil {
		return err
	}
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a run outlives whoever was reading its progress
	if runner.Store, err = store.Create(ctx, a.storeDir); err != nil {
		return err
	}
	defer runner.Store.Close()

	plan := a.planNew
	if o.resume != "" {
		plan = a.planResumed
	}
	if err := plan(ctx, runner, o); err != nil {
		return err
	}
	release, err := a.equip(ctx, runner)
	defer release()
	if err != nil {
		return err
	}
	if o.resume == "" {
		if runner.Run, err = runner.Store.CreateRun(ctx, runner.Run.Plan, runner.Tasks); err != nil {
			return err
		}
	}

	stopProgress := a.showProgress(runner, o.quiet)
	err = runner.Execute(ctx)
	stopProgress()
	if _, halted := errors.AsType[run.Halt](err); err != nil && !halted {
		return err
	}
	return a.conclude(context.WithoutCancel(ctx), runner, o, err)
}

func (a *app) planNew(ctx context.Context, runner *run.Runner, o runOptions) (err error) {
	plan := o.plan
	plan.Version = version()
	if plan.Origin.Dir, err = os.Getwd(); err != nil {
		return err
	}
	inputs, err := a.newSource(plan.Origin, runner.Store.Blobs()).load(ctx)
	if err != nil {
		return err
	}
	if plan.Attempts > maxTrials/(len(inputs.Tasks)*len(inputs.Agents)) {
		return fmt.Errorf("a run holds at most %d trials; use fewer --attempts, tasks or agents", maxTrials)
	}
	plan.Agents = inputs.Agents
	runner.Run, runner.Tasks = store.Run{Plan: plan}, inputs.Tasks
	return nil
}

// conclude prints the results, says what to do next, and gives the exit status.
func (a *app) conclude(ctx context.Context, runner *run.Runner, o runOptions, halt error) error {
	format := "text"
	if o.json {
		format = "json"
	}
	if err := a.printReport(ctx, runner.Store, runner.Run, format); err != nil && halt == nil {
		return err
	}

	resume := "trialbox run --resume " + runner.Run.ID + a.sharedFlags()
	if budget := runner.Run.Plan.Budget; budget > 0 && runner.Progress().Spend.USD >= budget {
		resume += " --budget DOLLARS"
	}
	switch origin := runner.Run.Plan.Origin; {
	case halt != nil:
		return exitError{exitIncomplete, fmt.Sprintf("the run is incomplete: %v\nTo finish it: %s", halt, resume)}
	case runner.Progress().Errored > 0:
		return exitError{exitIncomplete, "some trials errored and have no score\nOnce the cause is mended: " + resume + " --retry-errors"}
	case len(origin.Agents)+len(origin.Models) == 0 && !o.quiet:
		a.say("\nNo model took part in that. To test one, set its key (trialbox doctor lists them) and run:\n\n  trialbox run %s --model openai/gpt-5-mini%s",
			shellWords(origin.Suites...), a.sharedFlags())
	}
	return nil
}

// someOf lists the first few items, and counts the rest.
func someOf(items []string) string {
	const shown = 5
	if len(items) <= shown {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shown], ", "), len(items)-shown)
}
