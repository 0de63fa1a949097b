// Package benchmark says what a loader of other people's tasks is. The packages below it are the loaders.
package benchmark

import (
	"context"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/task"
)

// A Loader reads a file or a folder, as its authors publish it.
type Loader func(ctx context.Context, path string, with Means) ([]task.Task, error)

// Means are what a loader is given.
type Means struct {
	Blobs blob.Store
	Warn  func(format string, args ...any)

	// Chosen reports whether the user's --task flags take an id. A loader need not read, or refuse, the tasks that they do not.
	Chosen func(id string) bool
}
