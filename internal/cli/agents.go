package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/agent"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/suites"
)

// demoAgent is the imperfect scripted agent that comes with the starter suite.
const demoAgent = "scripted-demo"

// namedAgents are the agents that need no file.
func namedAgents() []string { return []string{agent.Oracle, agent.Nop, agent.React, demoAgent} }

// agents returns each agent named, once for each model if it takes one.
func (s source) agents() ([]task.Agent, error) {
	var all []task.Agent
	var errs []error
	modelsUsed := false
	for _, name := range s.agentNames() {
		named, err := s.agent(name)
		switch {
		case err != nil:
			errs = append(errs, err)
		case s.loader.Agents[named.Kind].Model == agent.NoModel:
			all = append(all, named)
		case len(s.Models) > 0:
			modelsUsed = true
			for _, model := range s.Models {
				all = append(all, task.Agent{Name: named.Name + ":" + model, Kind: named.Kind, Model: model, Settings: named.Settings})
			}
		case named.Model == "":
			errs = append(errs, fmt.Errorf("agent %s needs a model; add --model PROVIDER/NAME", name))
		default:
			all = append(all, named)
		}
	}
	if len(errs) == 0 && len(s.Models) > 0 && !modelsUsed {
		errs = append(errs, errors.New("none of the agents takes a model; drop --model, or add --agent react"))
	}
	for i, a := range all {
		if slices.ContainsFunc(all[:i], func(earlier task.Agent) bool { return earlier.Name == a.Name }) {
			errs = append(errs, fmt.Errorf("two agents are called %s; name it once, or give each file its own name", a.Name))
		}
	}
	return all, errors.Join(errs...)
}

func (s source) agentNames() []string {
	switch {
	case len(s.Agents) > 0:
		return s.Agents
	case len(s.Models) > 0:
		return []string{agent.React}
	}
	if _, ownStarter := s.find("starter"); !ownStarter && slices.Equal(s.Suites, []string{"starter"}) {
		return []string{agent.Oracle, demoAgent}
	}
	return []string{agent.Oracle}
}

func (s source) agent(name string) (task.Agent, error) {
	if script, ok := strings.CutPrefix(name, "cmd:"); ok {
		if strings.TrimSpace(script) == "" {
			return task.Agent{}, errors.New("cmd: needs a command, as in --agent 'cmd:./my-agent'")
		}
		settings, err := json.Marshal(map[string]string{"command": script})
		return task.Agent{Name: name, Kind: agent.Command, Settings: settings}, err
	}
	if name == demoAgent {
		return s.loader.Agent(suites.FS, "starter/"+demoAgent+".yaml", demoAgent)
	}
	if slices.Contains(namedAgents(), name) {
		return task.Agent{Name: name, Kind: name}, nil
	}
	if path, ok := s.find(name); ok {
		return s.loader.AgentFile(path)
	}
	return task.Agent{}, missingError{fmt.Errorf("%s: no such agent or file; an agent is %s, cmd:SHELL, or the path of a YAML file",
		name, strings.Join(namedAgents(), ", "))}
}
