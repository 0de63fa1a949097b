package audit

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trial"
)

// maxSuspects is how many files that hold a clue are looked into.
const maxSuspects = 5

// telltale matches the name of a file or a variable that says what it holds.
var telltale = regexp.MustCompile(`(?i)answer|expected|solution|golden|truth|答案`)

// searchForLeaks looks for clues in all that the agent can read.
func (e *exam) searchForLeaks(ctx context.Context) error {
	all, err := e.gatherClues(ctx)
	if err != nil {
		return err
	}
	e.searchInstruction(all)
	e.searchVariables(all)
	unseen, err := e.searchFiles(ctx, all)
	if err != nil {
		return err
	}
	instruction := normal(e.spec.Instruction)
	return e.searchHistory(ctx, slices.DeleteFunc(unseen, func(c clue) bool { return c.in(instruction) }))
}

// searchInstruction passes over most values: an instruction may well offer a choice, or say what to write.
func (e *exam) searchInstruction(all clues) {
	instruction := normal(e.spec.Instruction)
	for _, c := range all {
		isCode := c.text == e.solved.Answer && token.FindString(c.text) == c.text && marker.MatchString(c.text)
		if (c.kind == passage || isCode) && c.in(instruction) {
			e.report(Leak, Note, "Take it out, unless copying it is the task.", "the instruction gives away %s", c.what)
			return
		}
	}
}

func (e *exam) searchVariables(all clues) {
	for _, variable := range e.start.variables {
		name, text, _ := strings.Cut(variable, "=")
		if !telltale.MatchString(name) && mentions(e.spec.Instruction+"\n"+e.solutionText(), name) {
			continue
		}
		for _, c := range all {
			if c.kind != fragment && c.in(normal(text)) && (!c.short() || telltale.MatchString(name)) {
				e.report(Leak, Error, "Put it in a hidden file instead: the agent gets every variable that the checks do.",
					"the variable %s gives away %s", name, c.what)
				break
			}
		}
	}
}

// searchFiles reports the files that hold a clue and are not the task's inputs. It returns the clues that no file holds.
func (e *exam) searchFiles(ctx context.Context, all clues) (unseen clues, _ error) {
	unseen, suspects := slices.Clone(all), 0
	for _, file := range e.start.files {
		content, err := e.read(ctx, &file)
		if err != nil {
			return nil, err
		}
		text := normal(content)
		held := slices.DeleteFunc(slices.Clone(all), func(c clue) bool { return !c.in(text) })
		unseen = slices.DeleteFunc(unseen, func(c clue) bool { return slices.Contains(held, c) })
		if len(held) == 0 || suspects == maxSuspects || e.touched(file.Path) || toolsOwn.MatchString(file.Path) {
			continue
		}
		c, severity, suspect := e.suspicion(file.Path, text, held)
		if !suspect {
			continue
		}
		suspects++
		if needed, err := e.needs(ctx, file.Path); err != nil {
			return nil, err
		} else if !needed {
			e.report(Leak, severity, "Move it to hidden/, or have setup remove it. If it is an input, name it in the instruction.",
				"%s, which the agent can read, gives away %s", e.show(file.Path), c.what)
		}
	}
	return unseen, nil
}

// suspicion returns the gravest of the clues that a file has no plain reason to hold.
func (e *exam) suspicion(name, text string, held clues) (gravest clue, severity Severity, suspect bool) {
	saysSo := telltale.MatchString(path.Base(name))
	for _, c := range held {
		trustedCopy := c.hidden == path.Base(name) && e.ships(name)
		switch {
		case c.kind == fragment, !saysSo && (c.short() || trustedCopy || e.pointsTo(name)):
		case saysSo || c.kind == passage || 2*len(c.text) >= len(text):
			return c, Error, true
		case !suspect:
			gravest, suspect = c, true
		}
	}
	return gravest, Note, suspect
}

// ships reports whether a file comes from the task's files/.
func (e *exam) ships(name string) bool {
	return slices.ContainsFunc(e.spec.Files, func(file task.File) bool { return path.Join(task.Workspace, file.Path) == name })
}

// pointsTo reports whether the instruction names a file, or the folder that it is in.
func (e *exam) pointsTo(name string) bool {
	dir := path.Dir(name)
	return e.names(name) || dir != task.Workspace && dir != "/" && (mentions(e.spec.Instruction, path.Base(dir)+"/") || mentions(e.spec.Instruction, dir))
}

// needs reports whether a file is an input, as shown by the solution's result changing without it.
func (e *exam) needs(ctx context.Context, name string) (bool, error) {
	if telltale.MatchString(path.Base(name)) {
		return false, nil
	}
	t, err := e.play(ctx, e.spec, func(ctx context.Context, t *trial.Trial) error {
		err := t.Sandbox().Put(ctx, func(emit sandbox.FileFunc) error { return emit(sandbox.File{Path: name, Removed: true}, nil) })
		if err != nil {
			return err
		}
		return solve(ctx, t)
	}, nil)
	if err != nil {
		return false, err
	}
	without := t.Evidence()
	differences := work(task.Diff(e.solved.Files, without.Files))
	return without.Answer != e.solved.Answer || slices.ContainsFunc(differences, func(c task.Change) bool { return e.touched(c.Path) }), nil
}
