package dockerfile

import (
	"archive/tar"
	"context"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/trialbox/trialbox/internal/sandbox"
)

// stream emits nodes at the paths that are their keys, parents first. It reads each archive once.
func (b *build) stream(ctx context.Context, nodes map[string]*node, emit sandbox.FileFunc) error {
	var archives []*archive
	wanted := map[*archive]map[int][]sandbox.File{}
	for _, name := range slices.Sorted(maps.Keys(nodes)) {
		n := nodes[name]
		file := n.File
		file.Path = name
		if n.archive == nil || !file.Mode.IsRegular() {
			if err := emitOpened(ctx, file, n.open, emit); err != nil {
				return err
			}
			continue
		}
		if wanted[n.archive] == nil {
			archives, wanted[n.archive] = append(archives, n.archive), map[int][]sandbox.File{}
		}
		wanted[n.archive][n.entry] = append(wanted[n.archive][n.entry], file)
	}
	for _, a := range archives {
		err := a.scan(ctx, func(entry int, _ *tar.Header, content io.Reader) error {
			if len(wanted[a]) == 0 {
				return io.EOF
			}
			defer delete(wanted[a], entry)
			return b.emitCopies(wanted[a][entry], content, emit)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func emitOpened(ctx context.Context, file sandbox.File, open opener, emit sandbox.FileFunc) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	if !file.Mode.IsRegular() {
		return emit(file, nil)
	}
	content, err := open()
	if err != nil {
		return err
	}
	defer content.Close()
	return emit(file, content)
}

// emitCopies emits files that share their content.
func (b *build) emitCopies(files []sandbox.File, content io.Reader, emit sandbox.FileFunc) error {
	switch len(files) {
	case 0:
		return nil
	case 1:
		return emit(files[0], content)
	}
	kept, err := b.newScratch()
	if err != nil {
		return err
	}
	defer kept.Close()
	if _, err := io.Copy(kept, content); err != nil {
		return err
	}
	for _, file := range files {
		if err := emit(file, io.NewSectionReader(kept, 0, file.Size)); err != nil {
			return err
		}
	}
	return nil
}

// A scratch is a file on the store's disk that lasts until it is closed.
type scratch struct{ *os.File }

func (b *Builder) newScratch() (scratch, error) {
	file, err := os.CreateTemp(b.Store.Dir, "scratch-")
	if err == nil {
		_ = os.Remove(file.Name()) // so that a crash leaves nothing; Windows refuses until it is closed
	}
	return scratch{file}, err
}

func (s scratch) Close() {
	_ = s.File.Close()
	_ = os.Remove(s.Name())
}
