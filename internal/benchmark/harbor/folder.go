package harbor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/benchmark"
	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/task"
)

// maxText bounds an instruction or a file of settings.
const maxText = 4 << 20

// A folder is one task being read. Names are slash-separated and relative to it, and none can lead out of it.
// Its methods record each mistake and carry on.
type folder struct {
	*loader

	id       string
	dir      string // as the user spells it
	absolute string
	root     *os.Root

	lines   map[string]int // of the keys in task.toml
	needs   []string       // what Trialbox cannot give
	caveats []string
}

func (f *folder) shown(name string) string { return filepath.Join(f.dir, name) }

func (f *folder) refuse(name, format string, args ...any) {
	f.mistakes.Refuse(f.shown(name), format, args...)
}

func (f *folder) need(format string, args ...any) {
	if what := fmt.Sprintf(format, args...); !slices.Contains(f.needs, what) {
		f.needs = append(f.needs, what)
	}
}

// warnUnknown speaks of a key once for the whole data set.
func (f *folder) warnUnknown(place, key string) {
	if !f.unknown[key] {
		f.unknown[key] = true
		f.Warn("%s: unknown key %q is ignored, here and in any other task", place, key)
	}
}

func (f *folder) has(name string) bool {
	_, err := f.root.Lstat(name)
	return err == nil
}

// within returns the name of an absolute path, unless it or a link in it leads out of the folder.
func (f *folder) within(absolute string) (name string, ok bool) {
	name, err := filepath.Rel(f.absolute, absolute)
	if err != nil || !filepath.IsLocal(name) {
		return "", false
	}
	_, err = f.root.Stat(name)
	return filepath.ToSlash(name), err == nil || errors.Is(err, fs.ErrNotExist)
}

// text returns a file without a byte-order mark, and with Unix line ends.
func (f *folder) text(name string) (text string, ok bool) {
	switch info, err := f.root.Stat(name); {
	case errors.Is(err, fs.ErrNotExist):
		f.refuse(name, "the task needs this file; add it")
		return "", false
	case err == nil && (!info.Mode().IsRegular() || info.Size() > maxText):
		f.refuse(name, "this must be a text file of at most %s", task.Size(maxText))
		return "", false
	}
	data, err := f.root.ReadFile(name)
	if err != nil {
		f.mistakes.Unreadable(f.shown(name), err)
	}
	return strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n"), err == nil
}

// files stores a file, or a folder with all below it, to appear at target. A missing one gives nothing,
// and with no target a folder gives only its content.
func (f *folder) files(ctx context.Context, name, target string) task.Files {
	if !f.has(name) {
		return nil
	}
	files, err := benchmark.StoreFiles(ctx, f.Blobs, f.root.FS(), name, target)
	for i := 0; i < len(files) && err == nil; i++ {
		below, _ := filepath.Rel(path.Clean(target), files[i].Path) // which is within target
		err = f.mendScript(ctx, path.Join(name, filepath.ToSlash(below)), &files[i])
	}
	if err != nil {
		f.refuse(name, "%v", err)
	}
	return files
}

// mendScript makes a script that the formats name fit to run, however it was saved.
func (f *folder) mendScript(ctx context.Context, name string, file *task.File) (err error) {
	if !file.Mode.IsRegular() || !slices.Contains([]string{testScript, solveScript, setupScript, benchTests, benchSolution}, path.Base(name)) {
		return nil
	}
	script, _ := f.text(name)
	file.Mode = 0o755
	file.Digest, file.Size, err = f.Blobs.Put(ctx, strings.NewReader(script))
	return err
}

// overlay returns both lists as one, in which a file of the second replaces one of the first.
func overlay(under, over task.Files) task.Files {
	all := slices.Concat(over, under)
	slices.SortStableFunc(all, func(a, b task.File) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(all, func(a, b task.File) bool { return a.Path == b.Path })
}

// openFolders are empty folders in which any user may write.
func openFolders(paths ...string) task.Files {
	files := make(task.Files, len(paths))
	for i, path := range paths {
		files[i].File = sandbox.File{Path: path, Mode: fs.ModeDir | 0o777}
	}
	return files
}
