package swebench

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"strings"

	"github.com/trialbox/trialbox/internal/plain"
)

// A clone is the folder of a repository on this machine. Only git's plumbing reads it, which runs no hook or diff program.
type clone string

func (c clone) stream(ctx context.Context, stdin string, stdout io.Writer, args ...string) error {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", string(c), "-c", "core.fsmonitor=false", "--literal-pathspecs"}, args...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), stdout, &stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("git %s: %s", args[0], cmp.Or(plain.Line(stderr.String(), 300), err.Error()))
	}
	return nil
}

func (c clone) read(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	err := c.stream(ctx, "", &out, args...)
	return out.String(), err
}

// diff returns nothing for no files.
func (c clone) diff(ctx context.Context, from, to string, files []string) (string, error) {
	if len(files) == 0 {
		return "", nil
	}
	return c.read(ctx, append([]string{"diff-tree", "-r", "--patch", "--binary", from, to, "--"}, files...)...)
}

// bundle writes a commit with its past and the tags there. It is not git bundle, which would need a branch made for it.
func (c clone) bundle(ctx context.Context, commit, name string) error {
	tags, err := c.read(ctx, "for-each-ref", "--merged", commit, "--format=%(objectname) %(refname)", "refs/tags")
	if err != nil {
		return err
	}
	refs := commit + " refs/heads/main\n" + tags
	var tips strings.Builder
	for line := range strings.Lines(refs) {
		fmt.Fprintln(&tips, strings.Fields(line)[0])
	}
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, "# v2 git bundle\n%s\n", refs)
	return errors.Join(err, c.stream(ctx, tips.String(), file, "pack-objects", "-q", "--revs", "--delta-base-offset", "--stdout"), file.Close())
}

// extract writes a commit's files.
func (c clone) extract(ctx context.Context, commit string, root *os.Root) error {
	r, w := io.Pipe()
	defer r.Close()
	go func() { w.CloseWithError(c.stream(ctx, "", w, "archive", "--format=tar", commit)) }()
	for archive := tar.NewReader(r); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := extractFile(root, header, archive); err != nil {
			return err
		}
	}
}

func extractFile(root *os.Root, header *tar.Header, content io.Reader) error {
	switch header.Typeflag {
	case tar.TypeDir:
		return root.MkdirAll(path.Clean(header.Name), 0o777)
	case tar.TypeSymlink:
		return root.Symlink(header.Linkname, header.Name)
	case tar.TypeReg:
		file, err := root.OpenFile(header.Name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fs.FileMode(header.Mode).Perm())
		if err != nil {
			return err
		}
		_, err = io.Copy(file, content)
		return errors.Join(err, file.Close())
	}
	return nil
}
