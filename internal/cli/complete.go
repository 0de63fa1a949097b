package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/trialbox/trialbox/internal/plain"
	"github.com/trialbox/trialbox/internal/store"
)

func complete(cmd *cobra.Command, flag string, with cobra.CompletionFunc) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, with))
}

func choices(words ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
}

func (a *app) completeRuns(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	completions := []cobra.Completion{"last"}
	_ = a.withStore(cmd.Context(), func(st *store.Store) error { // with no store there is nothing more to offer
		runs, err := st.Runs(cmd.Context())
		for _, run := range runs {
			completions = append(completions, cobra.CompletionWithDesc(run.ID, plain.Line(strings.Join(run.Plan.Origin.Suites, " "), 60)))
		}
		return err
	})
	return completions, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}
