package dockerfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/moby/buildkit/frontend/dockerfile/instructions"

	"github.com/trialbox/trialbox/internal/sandbox"
)

// A mount is a --mount of a RUN: files that are copied in for the command, and left out of its layer.
type mount struct {
	Target string
	Empty  *sandbox.File // the directory that a cache or a tmpfs starts as; nil for a copy of Source

	From, Source string
	Image        string // empty for the context
	Inputs       []string
}

func (s *stage) mounts(ctx context.Context, c *instructions.RunCommand) (mounts []mount, err error) {
	for _, written := range instructions.GetMounts(c) {
		m := mount{Target: s.absolute(written.Target), From: written.From, Source: path.Join("/", written.Source)}
		switch {
		case m.Target == "/":
			return nil, errors.New("--mount needs a target other than /")
		case written.Type == instructions.MountTypeTmpfs:
			m.Empty = &sandbox.File{Mode: fs.ModeDir | fs.ModeSticky | 0o777}
		case written.Type == instructions.MountTypeCache && m.From == "":
			perm, uid, gid := cmp.Or(written.Mode, new(uint64(0o755))), cmp.Or(written.UID, new(uint64)), cmp.Or(written.GID, new(uint64))
			m.Empty = &sandbox.File{Mode: fs.ModeDir | fs.FileMode(*perm).Perm(), UID: int(*uid), GID: int(*gid)}
		case written.Type == instructions.MountTypeCache, written.Type == instructions.MountTypeBind:
			if m.Image, m.Inputs, err = s.inputs(ctx, m.From, []string{m.Source}, false, func(_, _ string) bool { return false }); err != nil {
				return nil, err
			}
		default:
			return nil, fmt.Errorf("--mount=type=%s is not supported: %s", written.Type, elsewhere)
		}
		mounts = append(mounts, m)
	}
	return mounts, nil
}

// lend puts in a sandbox the files that only the command may see, and returns where they are.
func (s *stage) lend(ctx context.Context, box sandbox.Sandbox, cmd command) (paths []string, err error) {
	if cmd.Script != "" {
		paths = append(paths, scriptPath)
		if err := s.replace(ctx, box, scriptPath, textFile(cmd.Script, 0o755)); err != nil {
			return nil, err
		}
	}
	for _, m := range cmd.Mounts {
		files, err := s.mounted(ctx, m)
		if err != nil {
			return nil, err
		}
		root, err := s.tree(ctx, s.files)
		if err != nil {
			return nil, err
		}
		target, err := root.resolve(m.Target)
		if err != nil {
			return nil, err
		}
		paths = append(paths, target)
		if err := s.replace(ctx, box, target, files); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

func (b *build) mounted(ctx context.Context, m mount) (*node, error) {
	if m.Empty != nil {
		return &node{File: *m.Empty}, nil
	}
	root, err := b.tree(ctx, m.Image)
	if err != nil {
		return nil, err
	}
	if files := root.find(m.Source); files != nil {
		return files, nil
	}
	return nil, missing(fmt.Errorf("%s does not exist", m.Source), m.From)
}

// replace puts files in a sandbox, in place of all that is at target.
func (b *build) replace(ctx context.Context, box sandbox.Sandbox, target string, files *node) error {
	nodes := map[string]*node{}
	_ = files.walk(target, func(name string, n *node) error {
		nodes[name] = n
		return nil
	})
	return box.Put(ctx, func(emit sandbox.FileFunc) error {
		if err := emit(sandbox.File{Path: target, Removed: true}, nil); err != nil {
			return err
		}
		return b.stream(ctx, nodes, emit)
	})
}
