package audit

import (
	"context"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/task"
)

// maxRead is the size of the largest file, or git object, that is searched or mutated.
const maxRead = 8 << 20

// read returns a file's content, which is empty for one that is missing, not regular or too large.
func (e *exam) read(ctx context.Context, file *task.File) (string, error) {
	if file == nil || file.Digest == "" || file.Size > maxRead {
		return "", nil
	}
	data, err := blob.Read(ctx, e.host.Blobs, file.Digest)
	return string(data), err
}

// show returns a path as the task's author would write it.
func (e *exam) show(name string) string {
	return strings.TrimPrefix(name, task.Workspace+"/")
}

// names reports whether the instruction names a file.
func (e *exam) names(file string) bool { return mentions(e.spec.Instruction, path.Base(file)) }

// mentions reports whether part is in text, other than inside a longer word or number.
// Scripts that put no space between words, such as Chinese, have no inside.
func mentions(text, part string) bool {
	joins := func(r rune) bool { return r == '_' || unicode.In(r, unicode.Latin, unicode.Digit) }
	first, _ := utf8.DecodeRuneInString(part)
	last, _ := utf8.DecodeLastRuneInString(part)
	for from := 0; part != ""; from++ {
		at := strings.Index(text[from:], part)
		if at < 0 {
			break
		}
		from += at
		before, _ := utf8.DecodeLastRuneInString(text[:from])
		after, _ := utf8.DecodeRuneInString(text[from+len(part):])
		if inside := joins(before) && joins(first) || joins(last) && joins(after); !inside {
			return true
		}
	}
	return false
}

func isText(content string) bool {
	return utf8.ValidString(content) && !strings.Contains(content, "\x00")
}

var sourceName = regexp.MustCompile(`(?:\.(?:sh|bash|py|[cm]?js|[jt]sx|ts|rb|pl|php|go|rs|c|h|cc|cpp|java|kt|cs|sql|awk|lua)|/Makefile)$`)

// isProgram reports whether a file is source code, much of which can change without changing what it does.
func isProgram(name, content string) bool {
	return sourceName.MatchString(name) || strings.HasPrefix(content, "#!")
}

// isData reports whether content is a table, JSON or numbers alone, in which every number is there for a reason.
func isData(name, content string) bool {
	return slices.Contains([]string{".csv", ".tsv", ".jsonl"}, path.Ext(name)) ||
		json.Valid([]byte(content)) || !strings.ContainsFunc(content, unicode.IsLetter)
}

var toolsOwn = regexp.MustCompile(`/(?:\.git|__pycache__|\.pytest_cache|\.cache|node_modules)/`)

// work returns the changes of content that a solution made, without what its tools keep for themselves.
func work(changes []task.Change) []task.Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c task.Change) bool {
		return toolsOwn.MatchString(c.Path) || c.Kind == task.Modified && c.Before.Digest == c.After.Digest
	})
}

// solutionText returns all that is written in the task's solution.
func (e *exam) solutionText() string {
	if e.spec.Solution == nil {
		return ""
	}
	parts := []string{e.spec.Solution.Shell}
	for _, action := range e.spec.Solution.Actions {
		var arguments struct{ Command, Path, Content, New string }
		_ = json.Unmarshal(action.Arguments, &arguments) // other arguments hold no script
		parts = append(parts, arguments.Command, arguments.Path, arguments.Content, arguments.New)
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
}
