package cli

import (
	"github.com/spf13/cobra"

	"github.com/trialbox/trialbox/internal/report"
	"github.com/trialbox/trialbox/internal/store"
)

func (a *app) showCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:               "show TRIAL",
		Short:             "Print a trial's trajectory, checks and changed files",
		Long:              "Show prints one trial, step by step. TRIAL is an id from a report, or a prefix of one.",
		Args:              arguments(cobra.ExactArgs(1)),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			return a.withStore(ctx, func(st *store.Store) error {
				trial, err := st.FindTrial(ctx, args[0])
				if err != nil {
					return err
				}
				if asJSON {
					return report.TrialJSON(ctx, a.stdout, st, trial)
				}
				return report.Trial(ctx, a.styled(a.stdout), st, trial)
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the trial as JSON")
	return cmd
}
