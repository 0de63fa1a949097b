package trial

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/task"
)

// Changes that no sealed check needs are kept for people to look at, up to these bounds.
const (
	maxShownFiles = 5_000
	maxShownBytes = 64 << 20
)

var errCut = errors.New("the evidence was cut")

// evidenceRoots returns the paths that are kept of a trial. None lies within another.
func evidenceRoots(spec *task.Task) []string {
	paths := append([]string{task.Workspace}, spec.Artifacts...)
	if spec.Environment.Workdir != "/" || spec.OnlyChanges {
		paths = append(paths, spec.Environment.Workdir)
	}
	return outermost(paths)
}

// noteStart stores what setup made. A sealed check is given that, not a second run of setup, which may differ.
func (t *Trial) noteStart(ctx context.Context) (err error) {
	roots, setUp := evidenceRoots(t.Task), hasSetup(t.Task.Environment)
	if setUp || !t.Task.OnlyChanges && (len(roots) > 1 || t.Task.Environment.HasImage()) {
		if t.before, _, err = t.collectRoots(ctx); err != nil {
			return fmt.Errorf("after setup, %w", err)
		}
	}
	if !setUp || !slices.ContainsFunc(t.stages, t.host.sealsAgentsImage) {
		return nil
	}
	outside := func(file sandbox.File) bool { return !inAny(roots, file.Path) }
	if t.prepared, err = t.collect(ctx, t.machine.Changes, outside); err != nil {
		return fmt.Errorf("after setup, %w", err)
	}
	return nil
}

// sealsAgentsImage reports whether some check runs a program in a fresh copy of the agent's machine.
func (h *Host) sealsAgentsImage(spec *task.Task) bool {
	return spec.Grader == nil && slices.ContainsFunc(spec.Checks, func(c task.Check) bool {
		return h.Checks[c.Kind].RunsProgram && (spec.Grading == task.Sealed || c.Milestone)
	})
}

// takeEvidence is for when the agent has ended.
func (t *Trial) takeEvidence(ctx context.Context) (_ task.Files, cut bool, _ error) {
	if t.machine == nil || t.end.Fault != "" {
		return nil, false, nil
	}
	if err := t.runCollect(ctx, false); err != nil {
		return nil, false, err
	}
	if t.Task.Grading == task.Sealed && t.isLastStage() {
		if err := t.machine.KillAll(ctx); err != nil {
			return nil, false, err
		}
	}
	if err := t.runCollect(ctx, true); err != nil {
		return nil, false, err
	}
	return t.collectEvidence(ctx)
}

// runCollect runs the commands for the agent's machine, or those for sidecars, which its processes can then no longer reach.
func (t *Trial) runCollect(ctx context.Context, onSidecars bool) error {
	for _, command := range t.Task.Collect {
		if (command.Sidecar != "") != onSidecars {
			continue
		}
		if err := t.machine.runCommand(ctx, command, t.Task.Limits.SetupTime, t.sidecars); isFatal(ctx, err) {
			return err
		}
	}
	return nil
}

// isFatal reports whether an error is more than trouble with what a sandbox contains.
func isFatal(ctx context.Context, err error) bool {
	return abandons(ctx, err) || errors.Is(err, sandbox.ErrLost)
}

func (t *Trial) collectEvidence(ctx context.Context) (_ task.Files, cut bool, _ error) {
	files, cut, err := t.collectRoots(ctx)
	if err != nil {
		return nil, false, err
	}
	files, err = t.addExports(ctx, files)
	if err != nil && t.Task.Grading == task.InPlace && !isFatal(ctx, err) {
		return files, true, nil
	}
	return files, cut, err
}

// collectRoots stores the evidence's roots, or what differs from the image in them.
func (t *Trial) collectRoots(ctx context.Context) (_ task.Files, cut bool, _ error) {
	roots, onlyShown := evidenceRoots(t.Task), t.Task.OnlyChanges && (t.Task.Grading == task.InPlace || t.Task.Grader != nil)
	walk := t.machine.walkAll(roots)
	if t.Task.OnlyChanges {
		walk = t.machine.changesIn(roots)
	}
	if !onlyShown {
		files, err := t.collect(ctx, walk, everyFile)
		return files, false, err
	}
	count, room := 0, min(maxShownBytes, int64(t.Task.Limits.Disk))
	files, err := t.collect(ctx, func(ctx context.Context, visit sandbox.FileFunc) error {
		err := walk(ctx, func(file sandbox.File, content io.Reader) error {
			if count++; count > maxShownFiles {
				return errCut
			}
			if file.Size > room {
				cut = true
				return nil
			}
			room -= file.Size
			return visit(file, content)
		})
		if err != nil && !isFatal(ctx, err) {
			cut, err = true, nil
		}
		return err
	}, everyFile)
	return files, cut, err
}

func (m *machine) walkAll(roots []string) walk {
	return func(ctx context.Context, visit sandbox.FileFunc) error {
		for _, root := range roots {
			if err := m.Walk(ctx, root, visit); err != nil {
				return err
			}
		}
		return nil
	}
}

// changesIn gives the removal of a folder above the roots as theirs alone.
func (m *machine) changesIn(roots []string) walk {
	return func(ctx context.Context, visit sandbox.FileFunc) error {
		return m.Changes(ctx, func(file sandbox.File, content io.Reader) error {
			if within(file.Path, task.HiddenDir) {
				return nil
			}
			if inAny(roots, file.Path) {
				return visit(file, content)
			}
			for _, root := range roots {
				if file.Removed && within(root, file.Path) {
					if err := visit(removal(root).File, nil); err != nil {
						return err
					}
				}
			}
			return nil
		})
	}
}
