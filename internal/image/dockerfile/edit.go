package dockerfile

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strconv"
	"strings"

	mode "github.com/tonistiigi/dchapes-mode"

	"github.com/trialbox/trialbox/internal/sandbox"
)

// An edit changes a stage's files without a sandbox.
type edit struct {
	root    *node
	changed map[string]*node
	owner   *owner    // nil to keep each file's
	mode    *mode.Set // likewise
}

type owner struct{ uid, gid int }

// edit emits the layer of the changes that change makes, with the owner and the mode that --chown and --chmod give.
func (s *stage) edit(ctx context.Context, chown, chmod string, emit sandbox.FileFunc, change func(*edit) error) (err error) {
	e := &edit{changed: map[string]*node{}}
	if e.root, err = s.tree(ctx, s.files); err != nil {
		return err
	}
	if chown != "" {
		if e.owner, err = s.findOwner(ctx, e.root, chown); err != nil {
			return err
		}
	}
	if chmod != "" {
		changes, err := mode.Parse(chmod)
		if err != nil {
			return fmt.Errorf("--chmod=%s is no mode: write one like 755 or u+x", chmod)
		}
		e.mode = &changes
	}
	if err := change(e); err != nil {
		return err
	}
	return s.stream(ctx, e.changed, emit)
}

// record puts a file in the layer, with its parents as they are, which unpacking it would otherwise make up.
func (e *edit) record(name string, file *node) {
	if e.owner != nil {
		file.UID, file.GID = e.owner.uid, e.owner.gid
	}
	e.changed[name] = file
	for dir := path.Dir(name); dir != "/" && e.changed[dir] == nil; dir = path.Dir(dir) {
		e.changed[dir] = e.root.get(dir)
	}
}

// makeDir makes what is missing of a directory, and returns its path without links.
func (e *edit) makeDir(name string) (string, error) {
	name, err := e.root.resolve(name)
	if err == nil {
		_, err = e.root.makeDir(name, e.record)
	}
	return name, err
}

// place copies one file or directory, without its children, to a path.
func (e *edit) place(name string, source *node) error {
	dir, err := e.makeDir(path.Dir(name))
	if err != nil {
		return err
	}
	name = path.Join(dir, path.Base(name))
	old, file := e.root.get(name), &node{File: source.File, content: source.content}
	switch {
	case source.isDir() && (source.implied || old != nil && !old.isDir()):
		_, err := e.makeDir(name)
		return err
	case old.isDir() && !source.isDir():
		return fmt.Errorf("%s is a directory, which a file cannot replace", name)
	case old != nil:
		file.children = old.children
	}
	if e.mode != nil && !file.isLink() {
		file.Mode = e.mode.Apply(file.Mode)&^fs.ModeType | file.Mode.Type()
	}
	set(&e.root.get(dir).children, path.Base(name), file)
	e.record(name, file)
	return nil
}

func (s *stage) workdir(ctx context.Context, name string) error {
	s.config.WorkingDir = s.absolute(name)
	dir, user := s.config.WorkingDir, s.config.User
	return s.addLayer(ctx, []string{"WORKDIR", dir, user}, func(emit sandbox.FileFunc) error {
		return s.edit(ctx, user, "", emit, func(e *edit) error {
			_, err := e.makeDir(dir)
			return err
		})
	})
}

// findOwner reads USER[:GROUP]. The group of a user alone is a name's own, or the same number.
func (b *build) findOwner(ctx context.Context, root *node, written string) (*owner, error) {
	user, group, _ := strings.Cut(written, ":")
	ids, err := b.findIDs(ctx, root, "/etc/passwd", cmp.Or(user, "0"))
	if err != nil {
		return nil, err
	}
	if group != "" {
		groupIDs, err := b.findIDs(ctx, root, "/etc/group", group)
		if err != nil {
			return nil, err
		}
		ids[1] = groupIDs[0]
	}
	return &owner{ids[0], ids[1]}, nil
}

// findIDs returns the third and fourth fields of a name's line in a table of users or groups.
func (b *build) findIDs(ctx context.Context, root *node, table, name string) (ids [2]int, err error) {
	if id, err := strconv.ParseUint(name, 10, 31); err == nil || name == "root" {
		return [2]int{int(id), int(id)}, nil
	}
	var text []byte
	if file := root.find(table); file != nil && !file.isDir() {
		err = b.stream(ctx, map[string]*node{table: file}, func(_ sandbox.File, content io.Reader) (err error) {
			text, err = io.ReadAll(io.LimitReader(content, 16<<20))
			return err
		})
	}
	for line := range strings.Lines(string(text)) {
		if fields := strings.Split(strings.TrimSpace(line), ":"); len(fields) >= 4 && fields[0] == name {
			ids[1], _ = strconv.Atoi(fields[3]) // a group has its members here
			ids[0], err = strconv.Atoi(fields[2])
			return ids, err
		}
	}
	return ids, cmp.Or(err, fmt.Errorf("%q is not in the image's %s: add it first, or give a number", name, table))
}
