package trial

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/task"
)

// maxFiles bounds the evidence of one trial, as the task's disk limit bounds its bytes.
const maxFiles = 100_000

// A storeError is trouble with the blob store, as opposed to the sandbox at the other end of a copy.
type storeError struct{ error }

func (e storeError) Unwrap() error { return e.error }

// abandons reports whether an error is the whole run's trouble rather than one trial's.
func abandons(ctx context.Context, err error) bool {
	_, inStore := errors.AsType[storeError](err)
	return inStore || err != nil && ctx.Err() != nil
}

// evidenceRoots returns the paths that are kept of a trial. None lies within another.
func evidenceRoots(spec *task.Task) []string {
	paths := append([]string{task.Workspace}, spec.Artifacts...)
	if spec.Environment.Workdir != "/" {
		paths = append(paths, spec.Environment.Workdir)
	}
	slices.Sort(paths)
	var roots []string
	for _, path := range paths {
		if !inAny(roots, path) {
			roots = append(roots, path)
		}
	}
	return roots
}

func inAny(roots []string, path string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return path == root || strings.HasPrefix(path, root+"/") })
}

func (t *Trial) collectEvidence(ctx context.Context) (task.Files, error) {
	walk := func(ctx context.Context, visit sandbox.FileFunc) error {
		for _, root := range evidenceRoots(t.Task) {
			if err := t.machine.Walk(ctx, root, visit); err != nil {
				return err
			}
		}
		return nil
	}
	return t.collect(ctx, walk, func(sandbox.File) bool { return true })
}

// collect stores the wanted files of a walk, without secrets.
func (t *Trial) collect(ctx context.Context, walk func(context.Context, sandbox.FileFunc) error, wanted func(sandbox.File) bool) (task.Files, error) {
	var files task.Files
	room := int64(t.Task.Limits.Disk) // sparse files and hard links can hold more than the disk does
	scrub := t.secrets
	err := walk(ctx, func(found sandbox.File, content io.Reader) (err error) {
		if !wanted(found) {
			return nil
		}
		if room -= found.Size; room < 0 || len(files) == maxFiles {
			return fmt.Errorf("the files to keep are more than %s or %d in number", t.Task.Limits.Disk, maxFiles)
		}
		file := task.File{File: found}
		file.Path, file.Link = scrub.Text(file.Path), scrub.Text(file.Link)
		if file.Mode.IsRegular() && !file.Removed {
			source := &watchedReader{Reader: content}
			if file.Digest, file.Size, err = t.host.Blobs.Put(ctx, scrub.Reader(source)); err != nil && !source.failed {
				err = storeError{err}
			}
		}
		files = append(files, file)
		return err
	})
	if err != nil {
		return nil, err
	}
	return files, nil
}

type watchedReader struct {
	io.Reader

	failed bool
}

func (r *watchedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.failed = r.failed || err != nil && !errors.Is(err, io.EOF)
	return n, err
}

// restore writes stored files into a sandbox.
func (h *Host) restore(ctx context.Context, to sandbox.Sandbox, files task.Files) error {
	if len(files) == 0 {
		return nil
	}
	return to.Put(ctx, func(emit sandbox.FileFunc) error {
		for _, file := range files {
			if err := h.emitFile(ctx, emit, file); err != nil {
				return err
			}
		}
		return nil
	})
}

func (h *Host) emitFile(ctx context.Context, emit sandbox.FileFunc, file task.File) error {
	if file.Digest == "" {
		return emit(file.File, nil)
	}
	content, err := h.Blobs.Open(ctx, file.Digest)
	if err != nil {
		return storeError{err}
	}
	defer content.Close()
	return emit(file.File, content)
}
