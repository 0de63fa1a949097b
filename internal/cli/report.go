package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trialbox/trialbox/internal/analysis"
	"github.com/trialbox/trialbox/internal/report"
	"github.com/trialbox/trialbox/internal/store"
)

func reportFormats() []string { return []string{"text", "json"} }

func (a *app) reportCommand() *cobra.Command {
	var format string
	var asJSON bool
	cmd := &cobra.Command{
		Use:               "report [RUN]",
		Short:             "Print a run's results",
		Long:              `Report prints what run printed. RUN is an id, a prefix of one, or last (the default).`,
		Args:              arguments(cobra.MaximumNArgs(1)),
		ValidArgsFunction: a.completeRuns,
		RunE: func(cmd *cobra.Command, args []string) error {
			if format = strings.ToLower(format); asJSON {
				format = "json"
			}
			if !slices.Contains(reportFormats(), format) {
				return usageError(cmd, fmt.Errorf("this version has no %q format; use %s", format, strings.Join(reportFormats(), " or ")))
			}
			ctx := cmd.Context()
			return a.withStore(ctx, func(st *store.Store) error {
				run, err := st.FindRun(ctx, append(args, "last")[0])
				if err != nil {
					return err
				}
				return a.printReport(ctx, st, run, format)
			})
		},
	}
	cmd.Flags().StringVar(&format, "format", "text", "the `format`: "+strings.Join(reportFormats(), " or "))
	cmd.Flags().BoolVar(&asJSON, "json", false, "the same as --format json")
	cmd.MarkFlagsMutuallyExclusive("format", "json")
	complete(cmd, "format", choices(reportFormats()...))
	return cmd
}

func (a *app) printReport(ctx context.Context, st *store.Store, run store.Run, format string) error {
	summary, err := analysis.Load(ctx, st, run)
	if err != nil {
		return err
	}
	if format == "json" {
		return report.JSON(ctx, a.stdout, summary, st)
	}
	return report.Text(a.styled(a.stdout), summary)
}

// withStore opens the store, which must exist.
func (a *app) withStore(ctx context.Context, use func(*store.Store) error) error {
	st, err := store.Open(ctx, a.storeDir)
	if err != nil {
		return err
	}
	defer st.Close()
	return use(st)
}
