package suite

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/trialbox/trialbox/internal/task"
)

// About is what a suite.yaml says of its suite. None of it is a part of a task.
type About struct{ Name, Version, License string }

// LoadWithin is [Loader.Load] for a path below root that reads nothing outside root, not even a suite.yaml.
// Messages call the path shownAs.
func (l Loader) LoadWithin(ctx context.Context, root, path, shownAs string) ([]task.Task, error) {
	confined, err := os.OpenRoot(root)
	if err != nil {
		return nil, err
	}
	defer confined.Close()
	name, err := filepath.Rel(root, path)
	if err != nil {
		return nil, err
	}
	tasks, err := l.load(ctx, confined.FS(), filepath.ToSlash(name), func(other string) string {
		relative, _ := filepath.Rel(name, filepath.FromSlash(other)) // both are relative to root
		return strings.TrimSuffix(shownAs+"/"+filepath.ToSlash(relative), "/.")
	})
	placeOnDisk(tasks, root)
	return tasks, err
}

// placeOnDisk turns the tasks' folders from names below root into paths.
func placeOnDisk(tasks []task.Task, root string) {
	for i := range tasks {
		for n := range len(tasks[i].Variants) + 1 {
			if t := tasks[i].Attempt(n + 1); t.Dir != "" {
				t.Dir = filepath.Join(root, filepath.FromSlash(t.Dir))
			}
		}
	}
}
