package user

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/check"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
)

// callIn returns the tool that an event is a call of, by any route, or "".
func callIn(e trajectory.Event) (name string, tookEffect bool) {
	switch {
	case e.ToolCall != nil:
		return e.ToolCall.Name, !e.ToolCall.Failed
	case e.Request != nil:
		return e.Request.Call, !e.Request.Failed
	case e.Injection != nil:
		return e.Injection.Call, e.Injection.Applied
	}
	return "", false
}

// sameTool takes shop_create_order for shop_createOrder.
func sameTool(a, b string) bool {
	letters := func(name string) string { return strings.ReplaceAll(string(fold(name)), " ", "") }
	return letters(a) == letters(b)
}

func hasTool(names []string, name string) bool {
	return slices.ContainsFunc(names, func(each string) bool { return sameTool(each, name) })
}

func isOf(s task.Service, name string) bool {
	return strings.HasPrefix(strings.ToLower(name), strings.ToLower(s.Name)+"_")
}

// siblings returns those of some tools that belong to the same service as the named one.
func siblings(spec *task.Task, name string, tools []string) []string {
	return slices.DeleteFunc(slices.Clone(tools), func(other string) bool {
		return !slices.ContainsFunc(spec.Services, func(s task.Service) bool { return isOf(s, name) && isOf(s, other) })
	})
}

// offeredIn returns the tools that a model was told of. An agent with no model of the run's leaves none.
func offeredIn(events []trajectory.Event) (names []string) {
	for _, e := range events {
		if e.Prompt != nil {
			for _, offered := range e.Prompt.Tools {
				names = append(names, offered.Name)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// knownIn returns the tools that the evidence names anywhere.
func knownIn(evidence *check.Evidence) []string {
	names := offeredIn(evidence.Events)
	for _, e := range evidence.Events {
		name, _ := callIn(e)
		names = append(names, name)
	}
	if solution := evidence.Task.Solution; solution != nil {
		for _, action := range solution.Actions {
			names = append(names, action.Tool)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// unoffered describes a name in Before that is not among the tools that the model was offered of its service.
func (a asked) unoffered(evidence *check.Evidence) string {
	offered, known := offeredIn(evidence.Events), knownIn(evidence)
	for _, name := range a.Before {
		if others := siblings(evidence.Task, name, offered); len(others) > 0 && !hasTool(known, name) {
			return fmt.Sprintf("the trial had no tool %q; set before to one of %s", name, strings.Join(others, ", "))
		}
	}
	return ""
}

// neverMet reports whether the evidence has none of the tools in Before, though it has others of their services.
// A misspelt name looks like that, but so does a tool that is rightly left alone.
func (a asked) neverMet(evidence *check.Evidence) bool {
	known := knownIn(evidence)
	return !slices.ContainsFunc(a.Before, func(name string) bool { return hasTool(known, name) }) &&
		slices.ContainsFunc(a.Before, func(name string) bool { return len(siblings(evidence.Task, name, known)) > 0 })
}
