package suite

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/plain"
	"github.com/trialbox/trialbox/internal/task"
)

// Select returns the tasks, in order, that match any of the globs (on ID or SUITE/ID) and
// have, for each key among the K=V tags, one of its values. No globs or no tags is no condition.
// It is an error if a glob or a tag matches no task, or if no task is left.
func Select(tasks []task.Task, globs, tags []string) ([]task.Task, error) {
	if len(globs)+len(tags) == 0 {
		return tasks, nil
	}
	var errs []error
	for _, glob := range globs {
		errs = append(errs, vetGlob(tasks, glob))
	}
	wanted := make(map[string][]string)
	for _, tag := range tags {
		errs = append(errs, vetTag(tasks, tag))
		key, value, _ := strings.Cut(tag, "=")
		wanted[key] = append(wanted[key], value)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	var selected []task.Task
	for _, t := range tasks {
		named := len(globs) == 0 || slices.ContainsFunc(globs, func(glob string) bool { return matches(t, glob) })
		if named && hasTags(t, wanted) {
			selected = append(selected, t)
		}
	}
	if len(selected) == 0 {
		return nil, fmt.Errorf("no task matches all of %s at once; leave one out", strings.Join(slices.Concat(globs, tags), ", "))
	}
	return selected, nil
}

func matches(t task.Task, glob string) bool {
	return matchesName(glob, t.ID) || matchesName(glob, t.Suite+"/"+t.ID)
}

// matchesName takes a name as it is, too, since one may have brackets in it.
func matchesName(glob, name string) bool {
	matched, _ := path.Match(glob, name)
	return matched || name == glob
}

func hasTags(t task.Task, wanted map[string][]string) bool {
	for key, values := range wanted {
		if value, ok := t.Tags[key]; !ok || !slices.Contains(values, value) {
			return false
		}
	}
	return true
}

func vetGlob(tasks []task.Task, glob string) error {
	if slices.ContainsFunc(tasks, func(t task.Task) bool { return matches(t, glob) }) {
		return nil
	}
	if _, err := path.Match(glob, ""); err != nil {
		return fmt.Errorf("--task %q is not a glob; use *, ? and [a-z], and close each bracket", glob)
	}
	return fmt.Errorf("--task %q matches no task; there are: %s", glob, listing(maps.Values(task.Labels(tasks))))
}

func vetTag(tasks []task.Task, tag string) error {
	key, value, ok := strings.Cut(tag, "=")
	if !ok {
		return fmt.Errorf("--tag %q has no value; write KEY=VALUE", tag)
	}
	var keys, values []string
	for _, t := range tasks {
		keys = slices.AppendSeq(keys, maps.Keys(t.Tags))
		if has, ok := t.Tags[key]; ok {
			values = append(values, has)
		}
	}
	switch {
	case slices.Contains(values, value):
		return nil
	case len(values) > 0:
		return fmt.Errorf("--tag %q matches no task; the values of %s are: %s", tag, key, listing(slices.Values(values)))
	case len(keys) > 0:
		return fmt.Errorf("--tag %q matches no task; the tags are: %s", tag, listing(slices.Values(keys)))
	}
	return fmt.Errorf("--tag %q matches no task, since none has tags; leave it out", tag)
}

func listing(names iter.Seq[string]) string {
	return plain.Text(some(slices.Compact(slices.Sorted(names)), 20))
}
