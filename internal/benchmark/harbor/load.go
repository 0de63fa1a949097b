// Package harbor loads tasks in the format of Harbor, and in that of its ancestor Terminal-Bench 1, and grades them by their rules.
package harbor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/benchmark"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/yamlfile"
)

const (
	harborFile = "task.toml"
	benchFile  = "task.yaml"

	remedy = "name a folder that has a task.toml (or Terminal-Bench 1's task.yaml), or a folder of such folders"
)

// A loader holds what the tasks of one data set share.
type loader struct {
	benchmark.Means

	mistakes yamlfile.Mistakes
	unknown  map[string]bool // the keys that were warned of
}

// Load returns the task in a folder, or else the tasks in its subfolders. It is a [benchmark.Loader].
func Load(ctx context.Context, path string, with benchmark.Means) ([]task.Task, error) {
	l := loader{Means: with, unknown: map[string]bool{}}
	dirs, err := l.find(path)
	if err != nil {
		return nil, err
	}
	var tasks []task.Task
	for _, dir := range dirs {
		absolute, err := filepath.Abs(dir)
		if err != nil {
			return nil, err
		}
		if id := filepath.Base(absolute); l.Chosen(id) {
			tasks = append(tasks, l.task(ctx, id, dir, absolute))
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	if err := l.mistakes.Err(); err != nil {
		return nil, err
	}
	return tasks, nil
}

// find returns the folders of the tasks at a path.
func (l *loader) find(path string) ([]string, error) {
	if name := filepath.Base(path); name == harborFile || name == benchFile || name == "dataset.toml" {
		path = filepath.Dir(path)
	}
	if isTask(path) {
		return []string{path}, nil
	}
	children, err := subfolders(path)
	if err != nil {
		return nil, fmt.Errorf("%w; %s", err, remedy)
	}
	if below := filepath.Join(path, "tasks"); !slices.ContainsFunc(children, isTask) {
		if slices.Contains(children, below) {
			return l.find(below)
		}
		return nil, fmt.Errorf("%s: found no tasks; %s", path, remedy)
	}
	return slices.DeleteFunc(children, func(dir string) bool {
		if isTask(dir) {
			return false
		}
		if l.Chosen(filepath.Base(dir)) {
			l.Warn("%s is left out, as it has no %s; if it is a data set, name it too", dir, harborFile)
		}
		return true
	}), nil
}

func (l *loader) task(ctx context.Context, id, dir, absolute string) task.Task {
	root, err := os.OpenRoot(dir)
	if err != nil {
		l.mistakes.Unreadable(dir, err)
		return task.Task{}
	}
	defer root.Close()
	f := &folder{loader: l, id: id, dir: dir, absolute: absolute, root: root}
	load := f.benchTask
	if f.has(harborFile) {
		load = f.harborTask
	}
	loaded := load(ctx)
	loaded.Unsupported, loaded.Caveats = strings.Join(f.needs, ", "), f.caveats
	return loaded.WithDefaults()
}

func isTask(dir string) bool {
	return slices.ContainsFunc([]string{harborFile, benchFile}, func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	})
}

func subfolders(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var dirs []string
	for _, entry := range entries {
		child := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(child); err == nil && info.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			dirs = append(dirs, child)
		}
	}
	return dirs, err
}
