package swebench

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/image"
	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/task"
)

// Places in the sandbox.
const (
	repositoryDir = "/testbed"
	ownDir        = "/var/lib/trialbox-swebench"
	bundlePath    = ownDir + "/repository.bundle"
	patchPath     = ownDir + "/change.patch"

	condaDir      = "/opt/miniconda3"
	activateConda = "if [ -d " + condaDir + "/envs/testbed ]; then source " + condaDir + "/bin/activate; conda activate testbed; fi"
)

const prompt = `The repository in /testbed has the problem reported below. Change its code so that the problem is solved and all else keeps working.

Its dependencies are installed, and there is no network. Leave your change in the working tree; you need not commit it. Tests that you cannot see will be run on it, in a fresh copy of the repository, so nothing outside /testbed counts.

The report:

`

const ownPrompt = "SWE-bench's instances ran with Trialbox's own prompt and limits, and were graded with no network, " +
	"so scores may differ from published ones; `trialbox export --format swebench` feeds the official harness."

// Each script says what its arguments are.
var (
	//go:embed scripts/checkout.sh
	checkoutScript string
	//go:embed scripts/history.sh
	historyScript string
	//go:embed scripts/change.sh
	changeScript string
)

// task reads the files that the instance names from dir.
func (in instance) task(ctx context.Context, dir string, blobs blob.Store) (task.Task, error) {
	if err := in.validate(); err != nil {
		return task.Task{}, err
	}
	tests, err := in.tests()
	if err != nil {
		return task.Task{}, err
	}
	settings, err := json.Marshal(evaluation{testRun: tests, FailToPass: in.FailToPass, PassToPass: in.PassToPass})
	if err != nil {
		return task.Task{}, err
	}
	grader, err := in.environment(ctx, dir, blobs)
	if err != nil {
		return task.Task{}, err
	}
	t := task.Task{
		Key:         task.Key{Suite: kindName, ID: in.ID},
		Instruction: prompt + in.Problem,
		Tags:        map[string]string{"repo": cmp.Or(in.Repo, "none")},
		Environment: forAgent(grader, in.BaseCommit),
		Limits:      limits(),
		Checks:      []task.Check{{Kind: kindName, Settings: settings}},
		OnlyChanges: true,
		Collect:     []task.Command{{Shell: withArguments(changeScript, "take", ownDir, patchPath), User: "root"}},
		Exports:     []task.Export{{Path: patchPath}},
		Grader:      &grader,
	}
	if in.Difficulty != "" {
		t.Tags["difficulty"] = in.Difficulty
	}
	if in.Patch != "" {
		t.Solution = &task.Solution{Shell: "printf %s " + shellescape.Quote(in.Patch) + " | git apply --whitespace=nowarn"}
	}
	if in.TestCommand == "" {
		t.Caveats = []string{ownPrompt}
	}
	return t.WithDefaults(), nil
}

func limits() task.Limits {
	return task.Limits{
		Steps: 250, Time: task.Duration(time.Hour), CommandTime: task.Duration(5 * time.Minute), CheckTime: task.Duration(30 * time.Minute),
		Memory: 8 << 30, Disk: 4 << 30, Processes: 2048,
	}
}

// environment returns a machine whose repository is at the base commit.
func (in instance) environment(ctx context.Context, dir string, blobs blob.Store) (task.Environment, error) {
	env := task.Environment{
		Image: in.image(), Workdir: repositoryDir, User: "root", Shell: task.FreshShell,
		Setup:   []string{withArguments(checkoutScript, in.BaseCommit, bundlePath)},
		Network: task.Network{Setup: in.SetupNetwork},
	}
	if in.Setup != "" {
		env.Setup = append(env.Setup, in.Setup)
	}
	if env.Image == sandbox.HostImage {
		env.Needs = []string{"git"}
	}
	if in.TestCommand == "" { // for agents that start no shell of ours
		env.Env = map[string]string{
			"PATH": condaDir + "/envs/testbed/bin:" + condaDir + "/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
		}
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return env, err
	}
	defer root.Close()
	if in.Dockerfile != "" {
		name := path.Clean(in.Dockerfile)
		if env.Build, err = (image.Context{FS: root.FS(), Dir: path.Dir(name), Dockerfile: name}).Read(ctx, blobs); err != nil {
			return env, fmt.Errorf("its dockerfile: %w", err)
		}
	}
	switch {
	case in.Bundle != "":
		if env.Placed, err = storeBundle(ctx, root, in.Bundle, blobs); err != nil {
			return env, fmt.Errorf("its bundle: %w", err)
		}
	case !env.HasImage():
		return env, errors.New("its image has no repository; name a bundle, or an image that has " + repositoryDir)
	}
	return env, nil
}

func (in instance) image() string {
	official := "swebench/sweb.eval.x86_64." + strings.ReplaceAll(strings.ToLower(in.ID), "__", "_1776_") + ":latest"
	if in.Bundle != "" {
		official = sandbox.HostImage
	}
	return cmp.Or(in.Dockerfile, in.ImageName, in.DockerImage, in.Image, official)
}

func storeBundle(ctx context.Context, root *os.Root, name string, blobs blob.Store) (task.Files, error) {
	file, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	digest, size, err := blobs.Put(ctx, file)
	return task.Files{{File: sandbox.File{Path: bundlePath, Mode: 0o644, Size: size}, Digest: digest}}, err
}

// forAgent takes the repository's future away, and notes the files from which the agent starts.
func forAgent(env task.Environment, baseCommit string) task.Environment {
	env.Shell, env.ShellStart = task.PersistentShell, activateConda
	env.Setup = append(slices.Clone(env.Setup), withArguments(historyScript, baseCommit), withArguments(changeScript, "note", ownDir))
	return env
}

func withArguments(script string, args ...string) string {
	return "set -- " + shellescape.QuoteCommand(args) + "\n" + script
}
