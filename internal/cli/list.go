package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/trialbox/trialbox/internal/report"
	"github.com/trialbox/trialbox/internal/store"
)

func (a *app) listCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:               "list",
		Short:             "List the stored runs, newest first",
		Args:              arguments(cobra.NoArgs),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var runs []store.Overview
			err := a.withStore(cmd.Context(), func(st *store.Store) (err error) {
				runs, err = st.Runs(cmd.Context())
				return err
			})
			if err != nil && !errors.Is(err, store.ErrNotFound) {
				return err
			}
			if asJSON {
				return report.RunsJSON(a.stdout, runs)
			}
			return report.Runs(a.styled(a.stdout), runs)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the runs as JSON")
	return cmd
}
