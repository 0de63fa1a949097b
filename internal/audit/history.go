package audit

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/plain"
	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/task"
)

// maxHistory is how many bytes of a repository's objects are searched.
const maxHistory = 1 << 30

// dumpRepository prints the ids of the objects in HEAD's history, an empty line, and then
// every object, loose or packed, whatever refers to it. An unborn HEAD has no history.
const dumpRepository = `git() { command git --git-dir="$dir" --no-replace-objects -c safe.directory='*' "$@"; }
dir=$1
set -o pipefail
{ git rev-list --objects HEAD 2>/dev/null || true; } | cut -d' ' -f1
echo
git cat-file --batch-all-objects --unordered --batch | head -c "$2"`

// A repository is a git repository in the sandbox. Git only ever runs in there, as a repository can configure it to run anything.
type repository struct {
	dir  string
	dump blob.Digest // what dumpRepository printed
}

// gitFolders returns the folders in which git keeps objects: each .git, bare repository and submodule.
func gitFolders(files task.Files) (folders []string) {
	for _, file := range files {
		objects := path.Join(path.Dir(file.Path), "objects")
		if path.Base(file.Path) == "HEAD" && slices.ContainsFunc(files, func(f task.File) bool { return f.Path == objects }) {
			folders = append(folders, path.Dir(file.Path))
		}
	}
	return folders
}

func (e *exam) readRepository(ctx context.Context, box sandbox.Sandbox, dir string) error {
	reader, writer := io.Pipe()
	ended := make(chan *sandbox.Result, 1)
	go func() {
		cmd := sandbox.Command{Script: dumpRepository, Args: []string{dir, fmt.Sprint(maxHistory)}, Stdout: writer}
		ran, err := sandbox.Run(ctx, box, cmd, time.Duration(e.spec.Limits.SetupTime), 1<<10)
		writer.CloseWithError(err)
		ended <- ran
	}()
	dump, _, err := e.host.Blobs.Put(ctx, reader)
	reader.Close()
	if ran := <-ended; err == nil && !ran.OK() {
		e.report(History, Note, "Use an image that has git, or give the task a fresh repository with one commit.",
			"not all of %s could be searched: exit %d %s", e.show(dir), ran.Exit, plain.Line(ran.Stderr.String(), 200))
	}
	e.start.repositories = append(e.start.repositories, repository{dir, dump})
	return err
}

// An object is one of a repository's.
type object struct {
	id, kind, content string
	beyond            bool // HEAD's history does not lead to it
}

// eachObject reads a dump, which may have been cut short.
func eachObject(dump io.Reader, visit func(object)) error {
	r, inHistory := bufio.NewReader(dump), map[string]bool{}
	line, err := r.ReadString('\n')
	for ; err == nil && line != "\n"; line, err = r.ReadString('\n') {
		inHistory[strings.TrimSpace(line)] = true
	}
	for err == nil {
		var o object
		var size int64
		if line, err = r.ReadString('\n'); err != nil {
			break
		}
		if n, _ := fmt.Sscan(line, &o.id, &o.kind, &size); n < 3 { // the end of the last object, or one that is missing
			continue
		}
		var content strings.Builder
		if _, err = io.CopyN(&content, r, min(size, maxRead)); err == nil {
			_, err = io.CopyN(io.Discard, r, size-int64(content.Len()))
		}
		o.content, o.beyond = content.String(), !inHistory[o.id]
		visit(o)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

var (
	speaksOfHistory = regexp.MustCompile(`(?i)\b(?:branch|stash|tag|commit|history|reflog|merge|rebase)|分支|提交|历史`)
	readsHistory    = regexp.MustCompile(`\bgit\b.*\b(?:merge|rebase|cherry-pick|revert|stash|reflog|fsck|checkout|switch|restore|reset|show|log|rev-list|bisect|tag|describe|branch|fetch|pull)\b`)
)

// searchHistory looks in repositories for the clues that are nowhere else, unless working with their history is the task.
func (e *exam) searchHistory(ctx context.Context, unseen clues) error {
	if speaksOfHistory.MatchString(e.spec.Instruction) && readsHistory.MatchString(e.solutionText()) {
		return nil
	}
	for _, repo := range e.start.repositories {
		if err := e.searchRepository(ctx, repo, unseen); err != nil {
			return err
		}
	}
	return nil
}

func (e *exam) searchRepository(ctx context.Context, repo repository, unseen clues) error {
	const remedy = "Have setup end with a fresh repository: remove .git, then git init and commit once. Deleting a tag or a branch leaves its objects behind."
	dump, err := e.host.Blobs.Open(ctx, repo.dump)
	if err != nil {
		return err
	}
	defer dump.Close()

	leaked, laterCommits := false, 0
	err = eachObject(dump, func(o object) {
		if o.beyond && o.kind == "commit" {
			laterCommits++
		}
		if leaked || o.kind == "tree" {
			return
		}
		text := normal(o.content)
		// An old version may have a common line or a small number by chance.
		i := slices.IndexFunc(unseen, func(c clue) bool {
			return c.in(text) && (o.beyond || !c.short() && (c.kind != fragment || token.FindString(c.text) == c.text))
		})
		if leaked = i >= 0; leaked {
			where := "in"
			if o.beyond {
				where = "beyond"
			}
			e.report(History, Error, remedy, "%s gives away %s, in the %s %.12s, %s HEAD's history", e.show(repo.dir), unseen[i].what, o.kind, o.id, where)
		}
	})
	if !leaked && laterCommits > 0 {
		e.report(History, Note, remedy, "%s has %s beyond HEAD's history, as a later tag, a branch, a stash or a reflog leaves",
			e.show(repo.dir), plain.Count(laterCommits, "commit"))
	}
	return err
}
