package swebench

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/task"
)

// A Recipe says how to make an instance of a commit that fixed something.
type Recipe struct {
	Repository   string   // a folder
	Commit       string   // any name that git has for it
	TestFiles    []string // patterns that add to the usual ones
	Image        string   // host, a reference, or the path of a Dockerfile
	Setup        string
	SetupNetwork []string
	TestCommand  string
	TestFormat   string // empty to tell it from the command
}

// A Draft is an instance whose tests are yet to be named.
type Draft struct {
	FixFiles, TestFiles []string

	instance instance
	from     clone
}

// ID returns the instance's.
func (d *Draft) ID() string { return d.instance.ID }

// Draft splits the commit into a fix and its tests.
func (r Recipe) Draft(ctx context.Context) (*Draft, error) {
	top, err := clone(r.Repository).read(ctx, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return nil, fmt.Errorf("%s: %w; name the folder of a repository", r.Repository, err)
	}
	d := &Draft{from: clone(strings.TrimSpace(top))}
	described, err := d.from.read(ctx, "rev-list", "-1", "--parents", "--format=%B", "--end-of-options", r.Commit+"^{commit}", "--")
	if err != nil {
		return nil, fmt.Errorf("%s has no commit %q", r.Repository, r.Commit)
	}
	heading, message, _ := strings.Cut(described, "\n")
	hashes := strings.Fields(strings.TrimPrefix(heading, "commit"))
	if len(hashes) < 2 {
		return nil, fmt.Errorf("%s has no parent here, so there is nothing before it to fix; a shallow clone needs git fetch --deepen 1", r.Commit)
	}
	name := strings.TrimSuffix(path.Base(strings.TrimSuffix(string(d.from), "/.git")), ".git")
	d.instance = instance{
		ID: name + "-" + hashes[0][:8], Repo: name, Problem: strings.TrimSpace(message), BaseCommit: hashes[1],
		Image: r.Image, Setup: r.Setup, SetupNetwork: r.SetupNetwork, TestCommand: r.TestCommand, TestFormat: r.TestFormat,
	}
	if d.instance.Problem == "" {
		d.instance.Problem = "The commit had no message."
	}
	if err := d.split(ctx, hashes[0], r.TestFiles); err != nil {
		return nil, err
	}
	tests, err := d.instance.tests()
	d.instance.TestFormat = tests.Format
	return d, errors.Join(err, task.Policy(r.SetupNetwork).Validate())
}

var usualTestFile = regexp.MustCompile(
	`(?i:(^|/)(tests?|testing|testdata|__tests__|specs?|e2e)/|(^|/)(test_[^/]*|tests?\.\w+|conftest\.py)$|[._-](tests?|spec)\.\w+$)|Tests?\.\w+$`)

func (d *Draft) split(ctx context.Context, commit string, patterns []string) error {
	in := &d.instance
	changed, err := d.from.read(ctx, "diff-tree", "-r", "-z", "--name-only", in.BaseCommit, commit)
	if err != nil {
		return err
	}
	for file := range strings.FieldsFuncSeq(changed, func(r rune) bool { return r == 0 }) {
		if usualTestFile.MatchString(file) || slices.ContainsFunc(patterns, func(pattern string) bool { return covers(pattern, file) }) {
			d.TestFiles = append(d.TestFiles, file)
		} else {
			d.FixFiles = append(d.FixFiles, file)
		}
	}
	if d.FixFiles == nil {
		return errors.New("the commit changes nothing but tests, so there is no fix in it")
	}
	var fixErr, testErr error
	in.Patch, fixErr = d.from.diff(ctx, in.BaseCommit, commit, d.FixFiles)
	in.TestPatch, testErr = d.from.diff(ctx, in.BaseCommit, commit, d.TestFiles)
	if !utf8.ValidString(in.Patch + in.TestPatch) {
		return errors.New("the commit changes text that is not UTF-8, which an instance cannot hold; mark such files binary in .git/info/attributes")
	}
	return errors.Join(fixErr, testErr)
}

// covers reports whether a pattern matches a file or a folder that it is in.
func covers(pattern, file string) bool {
	for ; file != "."; file = path.Dir(file) {
		if matches, _ := path.Match(path.Clean(pattern), file); matches { // a bad pattern matches nothing
			return true
		}
	}
	return false
}

// Stage writes what the instance needs beside it, and returns a task with its machine.
func (d *Draft) Stage(ctx context.Context, dir string, blobs blob.Store) (task.Task, error) {
	in := &d.instance
	in.Bundle = "repository.bundle"
	if err := d.from.bundle(ctx, in.BaseCommit, filepath.Join(dir, in.Bundle)); err != nil {
		return task.Task{}, err
	}
	if strings.Contains(strings.ToLower(filepath.Base(in.Image)), "dockerfile") {
		if err := d.stageBuild(ctx, dir); err != nil {
			return task.Task{}, err
		}
	}
	env, err := in.environment(ctx, dir, blobs)
	return task.Task{Key: task.Key{Suite: kindName, ID: in.ID}, Environment: env, Limits: limits(), OnlyChanges: true}.WithDefaults(), err
}

// stageBuild gives a Dockerfile the parent's files for its context, since the user's own folder holds the fix.
func (d *Draft) stageBuild(ctx context.Context, dir string) error {
	const folder, dockerfile = "context", "trialbox.Dockerfile"
	text, err := os.ReadFile(d.instance.Image)
	if err != nil {
		return err
	}
	d.instance.Image, d.instance.Dockerfile = "", path.Join(folder, dockerfile)
	if err := os.Mkdir(filepath.Join(dir, folder), 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(filepath.Join(dir, folder))
	if err != nil {
		return err
	}
	defer root.Close()
	if err := d.from.extract(ctx, d.instance.BaseCommit, root); err != nil {
		return err
	}
	return root.WriteFile(dockerfile, text, 0o666)
}

// Write writes the instance's file, and returns its path.
func (d *Draft) Write(dir string) (string, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(d.instance); err != nil {
		return "", err
	}
	name := filepath.Join(dir, instanceFile)
	return name, os.WriteFile(name, text.Bytes(), 0o666)
}
