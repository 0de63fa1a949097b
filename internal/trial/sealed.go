package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/trialbox/trialbox/internal/check"
	"github.com/trialbox/trialbox/internal/image"
	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/task"
)

// errUnusable marks trouble in setting up a check that the agent's own files caused.
var errUnusable = errors.New("the agent's files could not be given to the checks")

// sealed returns a source of fresh sandboxes that hold the evidence and the hidden files, and nothing else of the agent's.
func (h *Host) sealed(spec *task.Task, f *frozen) func(context.Context) (sandbox.Sandbox, error) {
	return func(ctx context.Context) (sandbox.Sandbox, error) {
		start, evidence := h.startCopy, sealedEvidence
		if spec.Grader != nil {
			start, evidence = h.startGrader, exportedEvidence
		}
		grader, err := start(ctx, spec, f)
		if err != nil {
			return nil, err
		}
		if err := h.restore(ctx, grader, withoutLeaks(evidence(spec, f.after))); err != nil {
			if !errors.Is(err, sandbox.ErrLost) {
				err = fmt.Errorf("%w: %w", errUnusable, err)
			}
			return nil, errors.Join(err, grader.Close())
		}
		return grader, nil
	}
}

func sealedBlueprint(spec *task.Task, env task.Environment, img image.Image) blueprint {
	b := blueprint{image: img, environment: env, date: spec.Date, networks: []task.Network{env.Network}}
	b.Resources = spec.Limits.Resources()
	b.Resources.Disk *= 2 // the evidence alone may fill what the agent had
	return b
}

// startCopy starts the very image that the agent had, as setup left it.
func (h *Host) startCopy(ctx context.Context, spec *task.Task, f *frozen) (*machine, error) {
	used := f.result.Image.Digest
	img, err := h.imageOf(ctx, spec.Suite, task.Environment{Image: cmp.Or(used, sandbox.HostImage)})
	if err != nil {
		return nil, fmt.Errorf("the image that the trial ran on: %w", err)
	}
	m, err := h.startMachine(ctx, sealedBlueprint(spec, spec.Environment, img))
	if err != nil {
		return nil, err
	}
	if err := h.restore(ctx, m, slices.Concat(f.prepared, hiddenFiles(spec))); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	m.outlet.enter(spec.Environment.Network, inGrading)
	return m, nil
}

// startGrader starts and sets up the task's own machine for checks.
func (h *Host) startGrader(ctx context.Context, spec *task.Task, _ *frozen) (*machine, error) {
	env := *spec.Grader
	img, err := h.imageOf(ctx, spec.Suite, env)
	if err != nil {
		return nil, err
	}
	m, err := h.startMachine(ctx, sealedBlueprint(spec, env, img))
	if err != nil {
		return nil, err
	}
	m.outlet.enter(env.Network, inSetup)
	if _, err = h.fill(ctx, m, env, hiddenFiles(spec)); err == nil {
		err = m.startProcess(ctx, env.Process, img.Config.User)
	}
	if err == nil {
		err = m.setUp(ctx, env, spec.Limits.SetupTime, nil)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("the grader's machine: %w", err), m.Close())
	}
	m.outlet.enter(env.Network, inGrading)
	return m, nil
}

// openInPlace lends a check the agent's own sandbox, with the hidden files added.
func (t *Trial) openInPlace(ctx context.Context) (sandbox.Sandbox, error) {
	if err := t.host.restore(ctx, t.machine, hiddenFiles(t.Task)); err != nil {
		return nil, err
	}
	t.enter(t.Task.Environment.Network, inGrading)
	return borrowed{t.machine}, nil
}

type borrowed struct{ sandbox.Sandbox }

func (borrowed) Close() error { return nil }

// hiddenFiles replaces whatever is at the hidden folder's place.
func hiddenFiles(spec *task.Task) task.Files {
	return append(task.Files{removal(task.HiddenDir)}, under(task.HiddenDir, spec.Hidden)...)
}

// sealedEvidence makes the evidence's roots as the agent left them, except that there is always a working directory.
func sealedEvidence(spec *task.Task, after task.Files) (files task.Files) {
	dir, hasDir := spec.Environment.Workdir, false
	if !spec.OnlyChanges {
		for _, root := range evidenceRoots(spec) {
			files = append(files, removal(root))
		}
	}
	for _, file := range after {
		if file.Path != dir || file.Mode.IsDir() {
			files, hasDir = append(files, file), hasDir || file.Path == dir
		} else {
			files = append(files, removal(dir))
		}
	}
	if spec.OnlyChanges && !hasDir { // then the image's stands, unless it was removed
		hasDir = !slices.ContainsFunc(files, func(file task.File) bool { return file.Removed && within(dir, file.Path) })
	}
	if dir != "/" && !hasDir {
		files = append(files, folder(dir))
	}
	return files
}

// exportedEvidence is all that a task's own grader gets of the agent's.
// Its image may hold the answers anywhere, so a link may lead only to what was exported, or to a program.
func exportedEvidence(spec *task.Task, after task.Files) task.Files {
	exports := exportsOf(spec)
	files := slices.DeleteFunc(slices.Clone(after), func(file task.File) bool {
		return file.Removed || within(file.Path, task.HiddenDir) || !isExported(exports, file.Path)
	})
	for i, file := range files {
		if target := check.TargetOf(file.File); file.Link != "" && !isExported(exports, target) && !inAny([]string{"/usr", "/bin", "/sbin", "/lib", "/dev/null"}, target) {
			files[i].Link = brokenLink
		}
	}
	return files
}

const brokenLink = "/this link could have led to a hidden file"

// withoutLeaks breaks, in place, any link that could lead to a hidden file.
func withoutLeaks(files task.Files) task.Files {
	for i, file := range files {
		if check.LeadsTo(file.File, task.HiddenDir) {
			files[i].Link = brokenLink
		}
	}
	return files
}
