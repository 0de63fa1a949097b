package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trialbox/trialbox/internal/analysis"
	"github.com/trialbox/trialbox/internal/plain"
	"github.com/trialbox/trialbox/internal/report"
	"github.com/trialbox/trialbox/internal/store"
)

const (
	atifFormat     = "atif"
	swebenchFormat = "swebench"
)

type exportOptions struct {
	format, folder, agent string
	attempt               int
}

func (a *app) exportCommand() *cobra.Command {
	var o exportOptions
	cmd := &cobra.Command{
		Use:   "export RUN [FOLDER]",
		Short: "Write a run's trajectories or patches for other tools",
		Long: `Export writes each trial of a run in the Agent Trajectory Interchange Format
(ATIF v1.7): as JSON Lines on standard output, or as a file for each in a folder.
Only a folder gets the images that tools gave back.
With --format swebench it prints one agent's patches, as SWE-bench's predictions.
RUN is an id, a prefix of one, or last.`,
		Example: `  trialbox export last --format atif > trials.jsonl
  trialbox export last --format atif --out trials
  trialbox export last --format swebench > predictions.jsonl`,
		Args:              arguments(cobra.RangeArgs(1, 2)),
		ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := o.settle(args[1:]); err != nil {
				return usageError(cmd, err)
			}
			return a.withStore(cmd.Context(), func(st *store.Store) error { return a.export(cmd.Context(), st, args[0], o) })
		},
	}
	f := cmd.Flags()
	f.StringVar(&o.format, "format", atifFormat, "the `format`: "+atifFormat+" or "+swebenchFormat)
	f.StringVar(&o.folder, "out", "", "write a file for each trial in this `folder`")
	f.StringVar(&o.agent, "agent", "", "for swebench, the `name` of the agent, if the run has several")
	f.IntVar(&o.attempt, "attempt", 0, "for swebench, the `number` of the attempt, if the run has several")
	complete(cmd, "format", choices(atifFormat, swebenchFormat))
	return cmd
}

// settle takes the folder from the arguments, if it is there, and refuses options that do not go together.
func (o *exportOptions) settle(folder []string) error {
	switch format := strings.ToLower(o.format); {
	case format != atifFormat && format != swebenchFormat:
		return fmt.Errorf("this version has no %q format; use %s or %s", o.format, atifFormat, swebenchFormat)
	case len(folder) > 0 && o.folder != "":
		return errors.New("name the folder once, as an argument or with --out")
	case format == swebenchFormat && (len(folder) > 0 || o.folder != ""):
		return errors.New("predictions are one file, not a folder; end the command with > predictions.jsonl")
	case format == atifFormat && (o.agent != "" || o.attempt != 0):
		return errors.New("--agent and --attempt go with --format swebench")
	}
	o.format, o.folder = strings.ToLower(o.format), append(folder, o.folder)[0]
	return nil
}

func (a *app) export(ctx context.Context, st *store.Store, ref string, o exportOptions) error {
	run, err := st.FindRun(ctx, ref)
	if err != nil {
		return err
	}
	summary, err := analysis.Load(ctx, st, run)
	if err != nil {
		return err
	}
	if summary.Missing > 0 {
		a.say("The run is incomplete: %d of %s have no record to export.", summary.Missing, plain.Count(summary.Planned, "trial"))
	}
	if o.format == swebenchFormat {
		return a.exportPredictions(ctx, st, summary, o)
	}
	if o.folder == "" {
		return report.ATIF(ctx, a.stdout, summary, st)
	}
	if err := report.ATIFFolder(ctx, o.folder, summary, st); err != nil {
		return err
	}
	a.say("Wrote %s to %s.", plain.Count(len(summary.Trials), "trial"), o.folder)
	return nil
}
