// Package draft writes task folders for an author to finish, from trials and from recorded conversations.
package draft

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/secret"
	"github.com/trialbox/trialbox/internal/task"
)

// A Draft is a task, and what its author should know. With no checks it does not load.
type Draft struct {
	Name string // for its folder

	task    task.Task
	notes   []note
	offered []task.Check // written as comments
}

// A note is a comment: a sentence, and the text that it quotes, if any.
type note struct{ says, quotes string }

// HasChecks reports whether the draft loads as it is.
func (d Draft) HasChecks() bool { return len(d.task.Checks) > 0 }

// A Writer writes drafts without the secrets that it knows.
type Writer struct {
	Blobs   blob.Store // holds the drafts' files; nil if they have none
	Secrets secret.Scrubber
}

// Write makes the folder, which must not exist, and removes it again if it cannot be completed.
func (w Writer) Write(ctx context.Context, d Draft, folder string) (err error) {
	text, err := w.taskFile(d)
	if err != nil {
		return err
	}
	folder = filepath.Clean(folder)
	if err := os.MkdirAll(filepath.Dir(folder), 0o777); err != nil {
		return err
	}
	if err := os.Mkdir(folder, 0o777); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			err = errors.Join(fmt.Errorf("writing %s: %w", folder, err), os.RemoveAll(folder))
		}
	}()
	if err := w.writeFiles(ctx, filepath.Join(folder, "files"), d.task.Files); err != nil {
		return err
	}
	if err := w.writeFiles(ctx, filepath.Join(folder, "hidden"), d.task.Hidden); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, "task.yaml"), text, 0o666)
}

// writeFiles works through an [os.Root], which no name or link can lead out of.
func (w Writer) writeFiles(ctx context.Context, dir string, files task.Files) error {
	if len(files) == 0 {
		return nil
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, file := range files {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := w.writeFile(ctx, root, file); err != nil {
			return err
		}
	}
	return nil
}

func (w Writer) writeFile(ctx context.Context, root *os.Root, file task.File) error {
	name := w.Secrets.Text(file.Path)
	if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	switch {
	case file.Mode.IsDir():
		return root.MkdirAll(name, 0o777)
	case file.Mode&fs.ModeSymlink != 0:
		return root.Symlink(w.Secrets.Text(file.Link), name)
	}
	content, err := w.Blobs.Open(ctx, file.Digest)
	if err != nil {
		return err
	}
	defer content.Close()
	written, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666|file.Mode&0o111)
	if err != nil {
		return err
	}
	_, err = io.Copy(written, w.Secrets.Reader(content))
	return errors.Join(err, written.Close())
}

// folderName makes any text into one name that every file system takes, once a number or an id is put after it.
func folderName(text string) string {
	const longest = 48
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
	if len(words) == 0 {
		return "task"
	}
	name := []rune(strings.Join(words, "-"))
	return string(name[:min(len(name), longest)])
}
