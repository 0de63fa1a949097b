package yamlfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/trialbox/trialbox/internal/plain"
)

// Mistakes collects what is wrong with any number of files. The zero value is empty.
type Mistakes struct {
	list []mistake
}

type mistake struct {
	place
	message string
}

// A place is a file as the user knows it and, unless line is 0, a position in it.
type place struct {
	path         string
	line, column int
}

func (p place) String() string {
	if p.line == 0 {
		return p.path
	}
	return fmt.Sprintf("%s:%d:%d", p.path, p.line, p.column)
}

// Refuse records a mistake in a file or folder as a whole. The message gives problem and remedy.
func (m *Mistakes) Refuse(path, format string, args ...any) {
	m.add(place{path: path}, format, args...)
}

// Unreadable records that the file system would not give up a file or folder.
func (m *Mistakes) Unreadable(path string, err error) {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	m.Refuse(path, "cannot be read: %v; check its name and permissions", err)
}

func (m *Mistakes) add(at place, format string, args ...any) {
	m.list = append(m.list, mistake{at, fmt.Sprintf(format, args...)})
}

// Err returns nil, or an error with one line for each distinct mistake, in order of file and position.
func (m *Mistakes) Err() error {
	const longestLine = 1000
	slices.SortFunc(m.list, func(a, b mistake) int {
		return cmp.Or(cmp.Compare(a.path, b.path), a.line-b.line, a.column-b.column, cmp.Compare(a.message, b.message))
	})
	m.list = slices.Compact(m.list)
	errs := make([]error, len(m.list))
	for i, each := range m.list {
		errs[i] = errors.New(plain.Line(fmt.Sprintf("%s: %s", each.place, each.message), longestLine))
	}
	return errors.Join(errs...)
}

// quote shows what a user typed, briefly enough to leave room for the remedy.
func quote(text string) string {
	const longest = 60
	if start := fmt.Sprintf("%.*s", longest, text); start != text {
		text = start + "…"
	}
	return strconv.Quote(text)
}

// fold returns the form in which names are compared.
func fold(name string) string { return strings.ReplaceAll(strings.ToLower(name), "-", "_") }

// suggest returns the remedy for a name that is not among the known ones.
func suggest(typed string, known []string) string {
	if name, ok := nearest(typed, known); ok {
		return fmt.Sprintf("did you mean %q?", name)
	}
	if len(known) == 0 {
		return "remove it"
	}
	return "use one of: " + strings.Join(known, ", ")
}

// nearest returns the known name that typed is most likely a slip for.
func nearest(typed string, known []string) (name string, ok bool) {
	const mostEdits = 2
	typed = fold(typed)
	fewest := min(mostEdits, len(typed)/2) + 1
	for _, candidate := range known {
		if len(typed) > len(candidate)+mostEdits {
			continue
		}
		if edits := levenshtein.ComputeDistance(typed, fold(candidate)); edits < fewest {
			name, fewest = candidate, edits
		}
	}
	return name, name != ""
}
