package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trialbox/trialbox/internal/benchmark/swebench"
	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/plain"
	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/store"
)

func (a *app) initCommitCommand() *cobra.Command {
	var recipe swebench.Recipe
	cmd := &cobra.Command{
		Use:   "commit REPO COMMIT [FOLDER]",
		Short: "Make a task from a commit that fixed something",
		Long: `Init commit splits a commit of the git repository in the folder REPO into a fix and
its tests, runs the tests before and after the fix in a sandbox, and writes a
SWE-bench instance into FOLDER, which must be new. The default is commits/ID.`,
		Example: `  trialbox init commit ../shop 4f2a9c1
  trialbox init commit ../shop 4f2a9c1 --image golang:1.26 --test 'go test ./...'`,
		Args: arguments(cobra.RangeArgs(2, 3)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if strings.TrimSpace(recipe.TestCommand) == "" {
				return usageError(cmd, errors.New("--test is empty; give the command that runs the tests"))
			}
			recipe.Repository, recipe.Commit = args[0], args[1]
			draft, err := recipe.Draft(cmd.Context())
			if err != nil {
				return err
			}
			return a.initCommit(cmd.Context(), draft, append(args, filepath.Join("commits", draft.ID()))[2])
		},
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&recipe.TestCommand, "test", "python3 -m pytest", "the `command` that runs the tests")
	f.StringVar(&recipe.TestFormat, "test-format", "", "`how` it reports: pytest, go or junit; by default, told from the command")
	f.StringArrayVar(&recipe.TestFiles, "test-files", nil, "count files and folders that match this `glob` as tests too (repeatable)")
	f.StringVar(&recipe.Image, "image", sandbox.HostImage, "the `image`: host, a reference, or the path of a Dockerfile")
	f.StringVar(&recipe.Setup, "setup", "", "a `command` that readies the repository, such as by installing it")
	f.StringArrayVar(&recipe.SetupNetwork, "setup-network", nil, "a `host` that setup may reach, or open (repeatable)")
	complete(cmd, "test-format", choices("pytest", "go", "junit"))
	return cmd
}

func (a *app) initCommit(ctx context.Context, draft *swebench.Draft, dir string) (err error) {
	if exists(dir) {
		return fmt.Errorf("%s exists already; name another folder", dir)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	a.say("The fix: %s\nThe tests: %s\nRunning the tests before and after the fix.", someOrNone(draft.FixFiles), someOrNone(draft.TestFiles))
	survey, err := a.survey(ctx, draft, dir)
	if err != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}
	file, err := draft.Write(dir)
	if err != nil {
		return err
	}
	if survey.Unsteady != nil {
		a.say("warning: left out, for passing in only one of two runs: %s", someOrNone(survey.Unsteady))
	}
	_, err = fmt.Fprintf(a.stdout, `Wrote %s: %s in FAIL_TO_PASS, and %d in PASS_TO_PASS.

Its problem_statement is the commit's message, which may give the fix away. Rewrite it as a
report of the problem, with any new names that the tests call. Then:

  trialbox check %[4]s
  trialbox run %[4]s --model openai/gpt-5-mini
`, file, plain.Count(len(survey.FailToPass), "test"), len(survey.PassToPass), shellWords("swebench:"+dir))
	return err
}

func someOrNone(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	return plain.Line(someOf(names), 400)
}

func (a *app) survey(ctx context.Context, draft *swebench.Draft, dir string) (swebench.Survey, error) {
	scratch, err := os.MkdirTemp("", "trialbox-init-")
	if err != nil {
		return swebench.Survey{}, err
	}
	defer os.RemoveAll(scratch)
	staged, err := draft.Stage(ctx, dir, blob.Folder(scratch))
	if err != nil {
		return swebench.Survey{}, err
	}
	here, err := os.Getwd()
	if err != nil {
		return swebench.Survey{}, err
	}
	host, _, release, err := a.newHost(store.Plan{Origin: store.Origin{Dir: here}}, blob.Folder(scratch))
	defer release()
	if err != nil {
		return swebench.Survey{}, err
	}
	return draft.Survey(ctx, host, staged)
}
