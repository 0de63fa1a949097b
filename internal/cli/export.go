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

const atifFormat = "atif"

func (a *app) exportCommand() *cobra.Command {
	var format, folder string
	cmd := &cobra.Command{
		Use:   "export RUN [FOLDER]",
		Short: "Write a run's trajectories for other tools",
		Long: `Export writes each trial of a run in the Agent Trajectory Interchange Format
(ATIF v1.7): as JSON Lines on standard output, or as a file for each in a folder.
Only a folder gets the images that tools gave back.
RUN is an id, a prefix of one, or last.`,
		Example: `  trialbox export last --format atif > trials.jsonl
  trialbox export last --format atif --out trials`,
		Args:              arguments(cobra.RangeArgs(1, 2)),
		ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case !strings.EqualFold(format, atifFormat):
				return usageError(cmd, fmt.Errorf("this version has no %q format; use %s", format, atifFormat))
			case len(args) == 2 && folder != "":
				return usageError(cmd, errors.New("name the folder once, as an argument or with --out"))
			case len(args) == 2:
				folder = args[1]
			}
			return a.withStore(cmd.Context(), func(st *store.Store) error { return a.export(cmd.Context(), st, args[0], folder) })
		},
	}
	cmd.Flags().StringVar(&format, "format", atifFormat, "the `format`: "+atifFormat)
	cmd.Flags().StringVar(&folder, "out", "", "write a file for each trial in this `folder`")
	complete(cmd, "format", choices(atifFormat))
	return cmd
}

func (a *app) export(ctx context.Context, st *store.Store, ref, folder string) error {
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
	if folder == "" {
		return report.ATIF(ctx, a.stdout, summary, st)
	}
	if err := report.ATIFFolder(ctx, folder, summary, st); err != nil {
		return err
	}
	a.say("Wrote %s to %s.", plain.Count(len(summary.Trials), "trial"), folder)
	return nil
}
