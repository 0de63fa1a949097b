package share

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trialbox/trialbox/internal/plain"
)

// verbatim outranks a repository's own attributes, so that its files are exported as they were committed.
const verbatim = "* -text -eol -filter -ident -working-tree-encoding -export-subst -export-ignore\n"

// export unpacks a commit by way of a bare repository in dir. Nothing is checked out, so nothing of the commit's is run.
func (c Cache) export(ctx context.Context, a Address, dir string, u *unpacker) error {
	commit, format := strings.ToLower(a.pin), "sha1"
	if len(commit) == 64 {
		format = "sha256"
	}
	if err := c.git(ctx, io.Discard, "init", "--bare", "--template=", "--object-format="+format, "--", dir); err != nil {
		return err
	}
	info := filepath.Join(dir, "info")
	if err := cmp.Or(os.MkdirAll(info, 0o700), os.WriteFile(filepath.Join(info, "attributes"), []byte(verbatim), 0o600)); err != nil {
		return err
	}
	in := "--git-dir=" + dir
	fetch := func(args ...string) error {
		return c.git(ctx, io.Discard, append([]string{in, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules"}, args...)...)
	}
	if fetch("--depth=1", "--", a.remote, commit) != nil { // some servers give only whole branches
		if err := fetch("--", a.remote, "refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*"); err != nil {
			return err
		}
	}
	if c.git(ctx, io.Discard, in, "cat-file", "-e", commit+"^{commit}") != nil {
		return fmt.Errorf("it has no commit %s; check that it was pushed", commit)
	}
	r, w := io.Pipe()
	exported := make(chan error, 1)
	go func() {
		err := c.git(ctx, w, in, "archive", "--format=tar", commit)
		w.CloseWithError(err)
		exported <- err
	}()
	err := u.tar(r)
	if err == nil {
		_, err = io.Copy(io.Discard, r) // its padding
	}
	r.Close()
	return cmp.Or(err, <-exported)
}

// refuseUnpinned returns an error that gives the address with the commit that its branch or tag now stands for.
func (c Cache) refuseUnpinned(ctx context.Context, a Address) error {
	revision := cmp.Or(a.pin, "HEAD")
	problem := fmt.Sprintf("git+%s is not pinned to a full commit", a.remote)
	var listing strings.Builder
	if err := c.git(ctx, &listing, "ls-remote", "--", a.remote, revision, revision+"^{}"); err != nil {
		return fmt.Errorf("%s, and could not be asked for one: %w", problem, err)
	}
	commits := map[string]string{}
	for line := range strings.Lines(listing.String()) {
		commit, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		commits[name] = commit
	}
	tag := "refs/tags/" + revision
	commit := cmp.Or(commits[revision+"^{}"], commits[revision], commits[tag+"^{}"], commits[tag], commits["refs/heads/"+revision])
	if commit == "" {
		return fmt.Errorf("%s, and has no branch or tag %s; after the @, write all that `git rev-parse` prints", problem, revision)
	}
	if a.folder != "." {
		commit += "#" + a.folder
	}
	return fmt.Errorf("%s, and %s can move; for what it is now, write\n  git+%s@%s", problem, revision, a.remote, commit)
}

// git keeps the user's credential helpers, keys and proxies, but runs no hook and asks no question.
func (c Cache) git(ctx context.Context, stdout io.Writer, args ...string) error {
	settings := []string{"-c", "core.hooksPath=" + os.DevNull, "-c", "gc.auto=0", "-c", "maintenance.auto=false"}
	cmd := exec.CommandContext(ctx, "git", append(settings, args...)...)
	cmd.Env = append(slices.DeleteFunc(slices.Clone(c.Environ), namesRepository),
		"GIT_ALLOW_PROTOCOL=https:ssh:file", "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never", "SSH_ASKPASS=false", "SSH_ASKPASS_REQUIRE=force")
	var stderr strings.Builder
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdout, &stderr, time.Second
	switch err := cmd.Run(); {
	case err == nil || errors.Is(err, exec.ErrWaitDelay): // a shared ssh connection may hold the output open
		return nil
	case errors.Is(err, exec.ErrNotFound):
		return errors.New("git is not installed; install it, or use an archive of the suite")
	default:
		return fmt.Errorf("git: %s", plain.Line(cmp.Or(strings.TrimSpace(stderr.String()), err.Error()), 500))
	}
}

// namesRepository reports whether a variable would point git at another repository, as those of a hook do.
func namesRepository(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return slices.Contains([]string{
		"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY",
		"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE", "GIT_NAMESPACE", "GIT_QUARANTINE_PATH",
	}, name)
}
