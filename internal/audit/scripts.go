package audit

import (
	"context"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/task"
)

var (
	shebang  = regexp.MustCompile(`^#![ \t]*(?:\S*/env[ \t]+(?:(?:-\S+|\w+=\S*)[ \t]+)*)?(\S+)`)
	notFound = regexp.MustCompile(`(?m)([^\s:]+): command not found$`)
)

// eachFile visits the task's own files, by their place in its folder. Trouble with a hidden
// one is an error; with one that the agent gets, it may be the very thing to mend.
func (e *exam) eachFile(ctx context.Context, visit func(name, content string, severity Severity) error) error {
	folders := []struct {
		name     string
		files    task.Files
		severity Severity
	}{{"hidden", e.spec.Hidden, Error}, {"files", e.spec.Files, Note}}
	for _, folder := range folders {
		for _, file := range folder.files {
			content, err := e.read(ctx, &file)
			if err == nil && !toolsOwn.MatchString("/"+file.Path) {
				err = visit(path.Join(folder.name, file.Path), content, folder.severity)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// findInterpreters looks in the sandbox for the program that each script's first line names.
func (e *exam) findInterpreters(ctx context.Context, box sandbox.Sandbox) error {
	sought := map[string]bool{}
	return e.eachFile(ctx, func(name, content string, severity Severity) error {
		line := shebang.FindStringSubmatch(content)
		if line == nil || sought[line[1]] {
			return nil
		}
		sought[line[1]] = true
		ran, err := sandbox.Run(ctx, box, sandbox.Command{Script: `command -v -- "$1"`, Args: line[1:]}, time.Duration(e.spec.Limits.CommandTime), 0)
		if err == nil && !ran.OK() {
			e.report(Scripts, severity, "Use an image that has it, install it in setup, or change the script's first line.",
				"%s needs %s, which is not installed", name, line[1])
		}
		return err
	})
}

// lintScripts finds what a shell would stumble over and then carry on, to a wrong result.
func (e *exam) lintScripts(ctx context.Context) error {
	for _, event := range e.solved.Events {
		if event.ToolCall == nil {
			continue
		}
		if missing := notFound.FindStringSubmatch(event.ToolCall.Output); missing != nil {
			e.report(Scripts, Note, "Use an image that has it, or install it in setup.", "the solution runs %s, which is not installed", missing[1])
		}
	}
	return e.eachFile(ctx, func(name, content string, severity Severity) error {
		first, _, _ := strings.Cut(content, "\n")
		if ext := path.Ext(name); (ext == ".sh" || ext == ".bash") && strings.HasSuffix(first, "\r") {
			e.report(Scripts, severity, "Save it with LF, or start it with a #! line, so that it is converted as it is loaded.",
				"%s has CRLF line ends, which a shell reads as a part of each command", name)
		}
		return nil
	})
}
