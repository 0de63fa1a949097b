// Package react holds the built-in agents that call a model.
package react

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/agent"
	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/tool"
	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/trial"
)

const (
	systemWithTools = `You are doing a task on your own, with the tools you are given. Nobody can answer questions.
Look before you act, and check your work. When you are done, reply without calling a tool: that reply is your answer.`
	systemWithoutTools = `Nobody can answer questions, so do your best with what you are given. Your reply is your answer.`
)

// Kinds returns the kinds of agent in this package.
func Kinds() agent.Kinds {
	return agent.Kinds{
		agent.React: agent.NewKind("Asks a model, runs the tools that it calls, and repeats until it answers.", agent.NeedsModel,
			func(_ context.Context, s reactSettings, means agent.Means) (agent.Agent, error) {
				return react{s, means.Model}, nil
			}),
	}
}

type reactSettings struct {
	SystemPrompt *string           `json:"system_prompt,omitempty" jsonschema:"Replaces the short default. Empty text sends none."`
	Sampling     model.Sampling    `json:"sampling,omitzero" jsonschema:"Parameters of each request. Only those set here are sent."`
	Tools        map[string]string `json:"tools,omitempty" jsonschema:"Descriptions to give the model in place of the tools' own, by tool name."`
}

// Validate refuses a description that no tool would get.
func (s reactSettings) Validate() error {
	var names []string
	for _, offered := range (tool.Machine{}).Tools() {
		names = append(names, offered.Name)
	}
	for name := range s.Tools {
		if !slices.Contains(names, name) {
			return fmt.Errorf("there is no tool %q to describe; the tools are %s", name, strings.Join(names, ", "))
		}
	}
	return nil
}

// prompt returns what the model is told in a trial that offers these tools.
func (s reactSettings) prompt(tools []trajectory.Tool) trajectory.Prompt {
	for i := range tools {
		if description, ok := s.Tools[tools[i].Name]; ok {
			tools[i].Description = description
		}
	}
	switch {
	case s.SystemPrompt != nil:
		return trajectory.Prompt{System: *s.SystemPrompt, Tools: tools}
	case len(tools) == 0:
		return trajectory.Prompt{System: systemWithoutTools}
	}
	return trajectory.Prompt{System: systemWithTools, Tools: tools}
}

type react struct {
	reactSettings

	model model.Caller
}

func (react) Fit(spec task.Task) (task.Task, error) { return spec, nil }

func (r react) Act(t *trial.Trial) {
	prompt := r.prompt(t.Tools())
	t.Prompt(prompt)
	req := model.Request{
		System: prompt.System, Tools: prompt.Tools, Sampling: r.Sampling,
		Turns: []model.Turn{{User: t.Task.Instruction}},
	}
	for {
		reply, err := t.CallModel(r.model, req)
		if err != nil {
			return
		}
		req.Turns = append(req.Turns, reply.Turn)
		switch call := reply.Record; {
		case len(call.Requests) > 0:
			results, err := runRequests(t, call)
			if err != nil {
				return
			}
			req.Turns = append(req.Turns, model.Turn{Results: results})
		case call.Finish == trajectory.FinishLength:
			t.StopWith(call.Text, trajectory.TokenLimit, "the model's reply was cut at its length limit")
			return
		case call.Finish != trajectory.FinishPaused:
			heard, err := t.Speak(call.Text)
			if err != nil {
				return
			}
			req.Turns = append(req.Turns, model.Turn{User: heard})
		}
	}
}

// runRequests answers each of a reply's tool requests, in order.
func runRequests(t *trial.Trial, call trajectory.ModelCall) ([]trajectory.ToolCall, error) {
	results := make([]trajectory.ToolCall, len(call.Requests))
	for i, req := range call.Requests {
		var result trial.ToolResult
		var err error
		if call.Finish == trajectory.FinishLength {
			result, err = t.RefuseTool(req, "this was not run, because your reply was cut at its length limit; send less at once")
		} else {
			result, err = t.CallTool(req)
		}
		if err != nil {
			return nil, err
		}
		results[i] = result.ToolCall
	}
	return results, nil
}
