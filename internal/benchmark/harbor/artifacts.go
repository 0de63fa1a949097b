package harbor

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/trialbox/trialbox/internal/task"
)

const mainService = "main"

// sidecarName is empty for the agent's own service.
func sidecarName(service string) string {
	if service == mainService {
		return ""
	}
	return service
}

func (f *folder) hooks(at key, verifier verifierTable) []task.Command {
	var commands []task.Command
	for i, hook := range verifier.Collect {
		at := at.at("collect").at(i + 1)
		if strings.TrimSpace(hook.Command) == "" {
			f.refuseKey(at, "there is no command; add one")
		}
		commands = append(commands, task.Command{
			Shell: hook.Command, User: f.user(at, hook.User), Sidecar: sidecarName(hook.Service),
			Time: f.duration(at.at("timeout_sec"), hook.Timeout, time.Minute),
		})
	}
	return commands
}

// exports reads artifacts, each a path or a table. Evidence is kept by its source, so a destination means nothing.
func (f *folder) exports(table key, artifacts []any) []task.Export {
	var exports []task.Export
	for i, artifact := range artifacts {
		at := table.at("artifacts").at(i + 1)
		fields, ok := artifact.(map[string]any)
		if !ok {
			fields = map[string]any{"source": artifact}
		}
		source, _ := fields["source"].(string)
		service, _ := fields["service"].(string)
		export := task.Export{Path: path.Clean(source), Sidecar: sidecarName(service)}
		switch {
		case source == "" || slices.Contains(strings.Split(source, "/"), ".."):
			f.refuseKey(at, "give a path without .., or a table with one as its source")
		case export.Sidecar != "" && !path.IsAbs(source):
			f.refuseKey(at, "a path in the service %s must be absolute; start it with /", service)
		}
		patterns, ok := fields["exclude"].([]any)
		if !ok && fields["exclude"] != nil {
			f.refuseKey(at.at("exclude"), "write a list of patterns")
		}
		for _, pattern := range patterns {
			export.Exclude = append(export.Exclude, fmt.Sprint(pattern))
		}
		for name := range fields {
			if !slices.Contains([]string{"source", "service", "exclude", "destination"}, name) {
				f.warnUnknown(f.shown(harborFile), "artifacts."+name)
			}
		}
		exports = append(exports, export)
	}
	return exports
}

// vetServices refuses a hook or an artifact in a service that the task does not have.
func (f *folder) vetServices(stages []task.Task) {
	vet := func(name string) {
		named := func(s task.Sidecar) bool { return s.Name == name }
		if name != "" && len(f.needs) == 0 && !slices.ContainsFunc(stages[0].Environment.Sidecars, named) {
			f.refuse(harborFile, "a collect hook or an artifact is in the service %q; add that to %s", name, composeFile)
		}
	}
	for _, stage := range stages {
		for _, hook := range stage.Collect {
			vet(hook.Sidecar)
		}
		for _, export := range stage.Exports {
			vet(export.Sidecar)
		}
	}
}
