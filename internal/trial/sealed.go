package trial

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/task"
)

// errUnusable marks trouble in setting up a check that the agent's own files caused.
var errUnusable = errors.New("the agent's files could not be given to the checks")

// sealed returns a source of fresh sandboxes that hold the image as setup left it,
// the evidence and the hidden files, and nothing else of the agent's.
func (h *Host) sealed(spec *task.Task, f *frozen) func(context.Context) (sandbox.Sandbox, error) {
	return func(ctx context.Context) (sandbox.Sandbox, error) {
		resources := spec.Limits.Resources()
		resources.Disk *= 2 // the evidence alone may fill what the agent had
		grader, err := h.startMachine(ctx, spec, resources, nil)
		if err != nil {
			return nil, err
		}
		if err := h.restore(ctx, grader, slices.Concat(f.prepared, hiddenFiles(spec))); err != nil {
			return nil, errors.Join(err, grader.Close())
		}
		if err := h.restore(ctx, grader, sealedEvidence(spec, f.after)); err != nil {
			if !errors.Is(err, sandbox.ErrLost) {
				err = fmt.Errorf("%w: %w", errUnusable, err)
			}
			return nil, errors.Join(err, grader.Close())
		}
		return grader, nil
	}
}

// openInPlace lends a check the agent's own sandbox, with the hidden files added.
func (t *Trial) openInPlace(ctx context.Context) (sandbox.Sandbox, error) {
	if err := t.host.restore(ctx, t.machine, hiddenFiles(t.Task)); err != nil {
		return nil, err
	}
	return borrowed{t.machine}, nil
}

type borrowed struct{ sandbox.Sandbox }

func (borrowed) Close() error { return nil }

// hiddenFiles replaces whatever is at the hidden folder's place.
func hiddenFiles(spec *task.Task) task.Files {
	return append(task.Files{removal(task.HiddenDir)}, under(task.HiddenDir, spec.Hidden)...)
}

// sealedEvidence replaces the evidence's roots with what the agent left there, and breaks any link that could lead to a hidden file.
func sealedEvidence(spec *task.Task, after task.Files) task.Files {
	roots := evidenceRoots(spec)
	var files task.Files
	for _, root := range roots {
		files = append(files, removal(root))
	}
	for _, file := range after {
		if file.Link != "" && mayLeadToHidden(file.File) {
			file.Link = "/this link could have led to a hidden file"
		}
		if file.Path != spec.Environment.Workdir || file.Mode.IsDir() {
			files = append(files, file)
		}
	}
	dir := spec.Environment.Workdir
	if dir != "/" && !slices.ContainsFunc(after, func(file task.File) bool { return file.Path == dir && file.Mode.IsDir() }) {
		files = append(files, task.File{File: sandbox.File{Path: dir, Mode: fs.ModeDir | 0o755}})
	}
	return files
}

// mayLeadToHidden reports whether a link could pass a hidden file off as the agent's work, by itself or
// as the first step of a longer path. A ".." after a name counts, as that name may be a link too.
func mayLeadToHidden(link sandbox.File) bool {
	descent := link.Link
	for strings.HasPrefix(descent, "../") {
		descent = descent[len("../"):]
	}
	if descent != ".." && slices.Contains(strings.Split(descent, "/"), "..") {
		return true
	}
	target := path.Clean(link.Link)
	if !path.IsAbs(target) {
		target = path.Join(path.Dir(link.Path), target)
	}
	return target == "/" || target != "/dev/null" && inAny([]string{task.HiddenDir, "/proc", "/dev"}, target)
}

func removal(path string) task.File {
	return task.File{File: sandbox.File{Path: path, Removed: true}}
}
