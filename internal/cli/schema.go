package cli

import "github.com/spf13/cobra"

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "schema task|suite|agent|config",
		Short:     "Print the JSON Schema of a kind of file, for editors",
		Example:   "  trialbox schema task > task.schema.json",
		ValidArgs: []string{"task", "suite", "agent", "config"},
		Args:      arguments(cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs)),
		RunE: func(_ *cobra.Command, args []string) error {
			_, err := a.stdout.Write(newLoader(nil).Schemas()[args[0]])
			return err
		},
	}
}
