package cli

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
)

//go:embed template
var template embed.FS

// schemaDir is where the template's files tell editors to look.
const schemaDir = ".schemas"

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [FOLDER]",
		Short: "Write a working suite and an agent file to edit",
		Long:  "Init writes a suite of two tasks, an agent file and schemas for editors into FOLDER, or here.\nIt overwrites nothing.",
		Args:  arguments(cobra.MaximumNArgs(1)),
		RunE: func(_ *cobra.Command, args []string) error {
			dir := append(args, ".")[0]
			if err := writeTemplate(dir); err != nil {
				return err
			}
			_, err := fmt.Fprintf(a.stdout, `Wrote a suite of two tasks and an agent file. Next:

  trialbox run %[1]s --agent oracle
  trialbox run %[1]s --agent %[2]s --model openai/gpt-5-mini
`, shellWords(dir), shellWords(filepath.Join(dir, "agent.yaml")))
			return err
		},
	}
}

func writeTemplate(dir string) error {
	files, err := fs.Sub(template, "template")
	if err != nil {
		return err
	}
	names, err := fs.Glob(files, "*")
	if err != nil {
		return err
	}
	for _, name := range append(names, schemaDir) {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return fmt.Errorf("%s exists already; name another folder", filepath.Join(dir, name))
		}
	}
	if err := os.CopyFS(dir, files); err != nil {
		return err
	}
	if err := os.Mkdir(filepath.Join(dir, schemaDir), 0o777); err != nil {
		return err
	}
	for name, schema := range newLoader(nil).Schemas() {
		if err := os.WriteFile(filepath.Join(dir, schemaDir, name+".json"), schema, 0o666); err != nil {
			return err
		}
	}
	return nil
}
