package dockerfile

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/instructions"
	"github.com/moby/patternmatcher"

	"github.com/trialbox/trialbox/internal/sandbox"
)

// A transfer is a COPY or an ADD. Its exported fields are its key in the cache.
type transfer struct {
	instructions.SourcesAndDest
	From, Chown, Chmod string
	Exclude            []string
	Parents            bool

	Add      bool
	Checksum string
	Unpack   *bool // nil to unpack the context's archives but no download

	IntoDir bool     // the destination was written as a directory
	Inputs  []string // the digest of From, or the fingerprint of the context's files

	excluded *patternmatcher.PatternMatcher
}

// An item is one source of a transfer.
type item struct {
	*node
	name string // in the destination, if that is a directory
}

func (s *stage) copy(ctx context.Context, t transfer) (err error) {
	t.IntoDir = t.Parents || strings.HasSuffix(t.DestPath, "/") || path.Base(t.DestPath) == "."
	t.DestPath = s.absolute(t.DestPath)
	if t.excluded, err = patternmatcher.New(t.Exclude); err != nil {
		return fmt.Errorf("--exclude: %w", err)
	}
	if t.Checksum != "" && (len(t.SourcePaths) != 1 || !isURL(t.SourcePaths[0])) {
		return errors.New("--checksum needs a single source, which is a URL")
	}
	local := t.SourcePaths
	if t.Add {
		local = slices.DeleteFunc(slices.Clone(local), isURL)
	} else if slices.ContainsFunc(local, isURL) {
		return errors.New("COPY cannot download: use ADD")
	}
	var image string
	if image, t.Inputs, err = s.inputs(ctx, t.From, local, t.Parents, t.skips); err != nil {
		return err
	}
	return s.addLayer(ctx, t, func(emit sandbox.FileFunc) error {
		downloads := &downloader{Builder: s.Builder}
		defer downloads.close()
		items, err := s.items(ctx, &t, image, downloads)
		if err != nil {
			return err
		}
		return s.edit(ctx, t.Chown, t.Chmod, emit, func(e *edit) error { return t.apply(e, items) })
	})
}

// inputs returns the image that a --from names, if any, and what the sources in it or in the context depend on.
func (s *stage) inputs(ctx context.Context, from string, sources []string, deep bool, skip func(name, below string) bool) (image string, inputs []string, err error) {
	if from != "" {
		if from, err = s.file.expand(from, s.vars); err == nil {
			image, err = s.source(ctx, from)
		}
		return image, []string{image}, err
	}
	root, err := s.contextTree(ctx)
	if err != nil {
		return "", nil, err
	}
	for _, source := range sources {
		names, err := root.match(source, deep)
		if err != nil {
			return "", nil, missing(err, from)
		}
		inputs = append(inputs, root.fingerprint(names, skip)...)
	}
	return "", inputs, nil
}

// skips reports whether --exclude leaves out a path below a source or, for ".", the source itself.
func (t *transfer) skips(source, below string) bool {
	if below == "." {
		below = path.Base(source)
	}
	matches, _ := t.excluded.MatchesOrParentMatches(below)
	return matches
}

func (s *stage) items(ctx context.Context, t *transfer, image string, downloads *downloader) (items []item, err error) {
	root, err := s.tree(ctx, image)
	if err != nil {
		return nil, err
	}
	for _, source := range t.SourcePaths {
		var found []item
		if isURL(source) {
			found = make([]item, 1)
			found[0], err = downloads.get(ctx, source, t.Checksum)
		} else {
			found, err = t.find(root, source)
		}
		if err != nil {
			return nil, err
		}
		unpacks := t.Add && (t.Unpack == nil && !isURL(source) || t.Unpack != nil && *t.Unpack)
		for _, it := range found {
			if unpacks && !it.isDir() {
				if it.node, err = unpack(ctx, it.node); err != nil {
					return nil, fmt.Errorf("unpacking %s: %w", it.name, err)
				}
			}
			items = append(items, it)
		}
	}
	for _, heredoc := range t.SourceContents {
		items = append(items, item{textFile(heredoc.Data, 0o644), path.Base(heredoc.Path)})
	}
	return items, nil
}

func (t *transfer) find(root *node, source string) (items []item, err error) {
	names, err := root.match(source, t.Parents)
	if err != nil {
		return nil, missing(err, t.From)
	}
	dropped := 0 // how many directories --parents leaves out
	if before, _, ok := strings.Cut(source, "/./"); ok {
		dropped = len(split(path.Join("/", before)))
	}
	for _, name := range names {
		it := item{root.find(name), path.Base(name)}
		if parts := split(name); t.Parents {
			it.name = path.Join(parts[min(dropped, len(parts)):]...)
		}
		if it.isDir() || !t.skips(name, ".") {
			items = append(items, it)
		}
	}
	return items, nil
}

func (t *transfer) apply(e *edit, items []item) error {
	for _, it := range items {
		dest, err := e.root.resolve(t.DestPath)
		if err != nil {
			return err
		}
		switch {
		case it.isDir() && t.Parents:
			err = t.applyDir(e, path.Join(dest, it.name), it.node)
		case it.isDir():
			err = t.applyDir(e, dest, it.node)
		case t.IntoDir || e.root.get(dest).isDir():
			err = e.place(path.Join(dest, it.name), it.node)
		case len(items) > 1:
			err = fmt.Errorf("several files cannot all become %s: end it with a slash", t.DestPath)
		default:
			err = e.place(dest, it.node)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// applyDir copies what is in a directory, and not the directory itself.
func (t *transfer) applyDir(e *edit, dest string, dir *node) error {
	if _, err := e.makeDir(dest); err != nil {
		return err
	}
	return dir.walk(".", func(below string, file *node) error {
		if below == "." || t.skips("", below) {
			return nil
		}
		return e.place(path.Join(dest, below), file)
	})
}
