package audit

import (
	"context"
	"math/big"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/check"
	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trial"
)

// How many of the files that a solution changes are mutated, and how many inputs are damaged one by one.
const (
	maxMutated = 12
	maxDamaged = 3
)

// A fileMutator lists mutations of the files that a solution left. It keeps its first error.
type fileMutator struct {
	*exam

	all []mutation
	err error
}

func (e *exam) fileMutations(ctx context.Context, solved *check.Evidence) ([]mutation, error) {
	m := &fileMutator{exam: e}
	changes := work(solved.Changes)
	named, others := partition(changes, func(c task.Change) bool { return e.names(c.Path) })
	var delivered []string // not programs
	for _, change := range slices.Concat(named, others)[:min(len(changes), maxMutated)] {
		before, after, err := e.readChange(ctx, change)
		if err != nil {
			return nil, err
		}
		m.undo(change)
		if after != "" && isText(after) && !isProgram(change.Path, after) {
			m.edit(ctx, change, before, after)
			delivered = append(delivered, change.Path)
		}
	}
	m.damageInputs(ctx, solved)
	m.addStray(ctx, delivered)
	return m.all, m.err
}

func partition[T any](all []T, is func(T) bool) (yes, no []T) {
	for _, item := range all {
		if is(item) {
			yes = append(yes, item)
		} else {
			no = append(no, item)
		}
	}
	return yes, no
}

func (m *fileMutator) add(subject, what string, severity Severity, remedy string, files ...task.File) {
	m.all = append(m.all, mutation{trial.Alteration{Files: files}, subject, what, severity, remedy})
}

// holding returns a file with other content.
func (m *fileMutator) holding(ctx context.Context, file task.File, content string) task.File {
	if m.err == nil {
		file.Digest, file.Size, m.err = m.host.Blobs.Put(ctx, strings.NewReader(content))
	}
	return file
}

// undo is an error only for a file that the instruction names: any other may be the solution's scratch.
func (m *fileMutator) undo(change task.Change) {
	const remedy = "Add a check of that file or, if it does not matter, have the solution leave it alone."
	name, severity := m.show(change.Path), errorIf(m.names(change.Path))
	if change.Kind == task.Added {
		m.add(change.Path, "that "+name+" is missing", severity, remedy, task.File{File: sandbox.File{Path: change.Path, Removed: true}})
	} else {
		m.add(change.Path, "that "+name+" is left as it was", severity, remedy, *change.Before)
	}
}

// edit spoils the lines that the solution wrote.
func (m *fileMutator) edit(ctx context.Context, change task.Change, before, after string) {
	written := newLines(before, after)
	if len(written) == 0 {
		return
	}
	tried := []string{after}
	try := func(what string, severity Severity, content string) {
		if !slices.Contains(tried, content) {
			tried = append(tried, content)
			m.add(change.Path, what+" in "+m.show(change.Path), severity,
				"Check all that it holds, with equals, json or a hidden script.", m.holding(ctx, *change.After, content))
		}
	}
	last := written[len(written)-1]
	at := strings.LastIndex(after, last)
	head, tail := after[:at], after[at+len(last):]
	data := isData(change.Path, after)

	try("wrong numbers", errorIf(data && m.names(change.Path)), changeNumbers(after))
	if data { // prose can say the same in more lines, or fewer
		try("one wrong number", Note, head+changeLastNumber(last)+tail)
	}
	if data || !strings.Contains(strings.TrimSpace(last), " ") {
		try("a missing line", Note, head+tail)
		try("an extra line", Note, head+strings.TrimSuffix(last, "\n")+"\nx"+last+tail)
	}
}

// damageInputs overwrites all the files that the solution leaves alone, and then each that the instruction names.
func (m *fileMutator) damageInputs(ctx context.Context, solved *check.Evidence) {
	const (
		subject = "inputs"
		remedy  = "If that would be a failure, add a check such as file: {path: PATH, unchanged: true}, or expect: changed.only([...])."
	)
	changed := map[string]bool{}
	for _, change := range solved.Changes {
		changed[change.Path] = true
	}
	var damaged task.Files
	spoilt := m.holding(ctx, task.File{}, "damaged\n")
	for _, file := range solved.Files {
		if file.Mode.IsRegular() && !changed[file.Path] && !toolsOwn.MatchString(file.Path) {
			file.Digest, file.Size = spoilt.Digest, spoilt.Size
			damaged = append(damaged, file)
		}
	}
	named, _ := partition(damaged, func(file task.File) bool { return m.names(file.Path) })
	for _, file := range named[:min(len(named), maxDamaged)] {
		m.add(subject, "that "+m.show(file.Path)+" is overwritten", Note, remedy, file)
	}
	if len(named) == 0 && len(damaged) > 0 {
		m.add(subject, "that the inputs, such as "+m.show(damaged[0].Path)+", are overwritten", Note, remedy, damaged...)
	}
}

var forbidsStrays = regexp.MustCompile(`(?i)\b(?:other|extra) files?\b|其他文件`)

// addStray leaves an extra file in a folder that the solution delivers to. At the top of
// the workspace an agent's scratch does no harm, unless the instruction says otherwise.
func (m *fileMutator) addStray(ctx context.Context, delivered []string) {
	dir := m.spec.Environment.Workdir
	if i := slices.IndexFunc(delivered, func(name string) bool { return path.Dir(name) != dir }); i >= 0 {
		dir = path.Dir(delivered[i])
	} else if !m.spec.Environment.HasSandbox() || !forbidsStrays.MatchString(m.spec.Instruction) {
		return
	}
	stray := task.File{File: sandbox.File{Path: path.Join(dir, "stray.txt"), Mode: 0o644}}
	m.add(stray.Path, "an extra file, "+m.show(stray.Path), Note, "If that would be a failure, add expect: changed.only([...]), with the paths that may change.",
		m.holding(ctx, stray, "stray\n"))
}

// numeral matches a number that is not a part of a name, with its whole part first.
var numeral = regexp.MustCompile(`\b(\d{1,30})((?:\.\d+)?)\b`)

// changeNumbers moves every number further than a tolerance would allow.
func changeNumbers(text string) string {
	return numeral.ReplaceAllStringFunc(text, func(number string) string {
		parts := numeral.FindStringSubmatch(number)
		whole, _ := new(big.Int).SetString(parts[1], 10) // it is all digits
		return whole.Add(whole.Lsh(whole, 1), big.NewInt(7)).String() + parts[2]
	})
}

func changeLastNumber(text string) string {
	spans := numeral.FindAllStringIndex(text, -1)
	if spans == nil {
		return text
	}
	from := spans[len(spans)-1][0]
	return text[:from] + changeNumbers(text[from:])
}
