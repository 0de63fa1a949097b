package harbor

import (
	"cmp"
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trialbox/trialbox/internal/task"
)

// A step is a part of a task with its own instruction and tests. A task without steps is one, with no name.
type step struct {
	stepTable

	at   key
	dir  string
	last bool
}

func (f *folder) harborTask(ctx context.Context) task.Task {
	c, ok := f.readConfig()
	if !ok {
		return task.Task{}
	}
	if f.has("trajectory.json") {
		f.need("a pre-loaded trajectory")
	}
	m := f.machine(ctx, "environment", c.Environment, environmentDir)
	if slices.Contains(f.needs, "Windows") { // whose scripts have other names
		return task.Task{Key: task.Key{Suite: "harbor", ID: f.id}, Tags: c.tags()}
	}
	var stages []task.Task
	for i, s := range f.steps(c) {
		if i == 1 {
			m.Environment = task.Environment{Image: m.Image, Workdir: m.Workdir, User: m.User, Network: m.Network}
		}
		stages = append(stages, f.stage(ctx, c, m, s))
		requireHostValues(&stages[0].Environment, c.verifierEnv(s))
	}
	first := stages[0]
	first.Tags, first.Services = c.tags(), f.mcpServers(ctx, c.Environment.MCPServers, first.Environment)
	f.vetServices(stages)
	if c.Strategy != "" && c.Strategy != "mean" && c.Strategy != "final" {
		f.refuseKey("multi_step_reward_strategy", "%q is not a strategy; use mean or final", c.Strategy)
	}
	if first.Stage != nil {
		first.Stage.Later, first.Stage.LastCounts = stages[1:], c.Strategy == "final"
	}
	return first
}

func (c config) tags() map[string]string {
	tags := map[string]string{}
	addTags(tags, "", map[string]any{"name": c.Task.Name, "version": c.Task.Version, "source": c.Source, "keywords": strings.Join(c.Task.Keywords, ",")})
	addTags(tags, "", c.Metadata)
	return tags
}

func (f *folder) steps(c config) []step {
	if len(c.Steps) == 0 {
		only := step{dir: ".", last: true}
		only.Verifier.Timeout = c.Verifier.Timeout // which a named step does not inherit
		return []step{only}
	}
	steps, taken := make([]step, len(c.Steps)), map[string]bool{}
	for i, table := range c.Steps {
		steps[i] = step{table, key("steps").at(i + 1), path.Join("steps", table.Name), i == len(steps)-1}
		if name := strings.ToLower(table.Name); !filepath.IsLocal(name) || taken[name] {
			f.refuseKey(steps[i].at.at("name"), "%q cannot name this step; give each the name of its own folder in steps", table.Name)
		} else {
			taken[name] = true
		}
	}
	return steps
}

func (f *folder) stage(ctx context.Context, c config, m machine, s step) task.Task {
	agentTime := cmp.Or(f.duration(s.at.at("agent.timeout_sec"), s.Agent.Timeout, 0), f.duration("agent.timeout_sec", c.Agent.Timeout, time.Hour))
	t := task.Task{
		Key:         task.Key{Suite: "harbor", ID: f.id},
		Environment: m.Environment,
		Limits:      limits(m.limits, agentTime, f.duration(s.at.at("verifier.timeout_sec"), s.Verifier.Timeout, 10*time.Minute)),
		Solution:    f.solution(ctx, c, s),
		OnlyChanges: true,
		Collect:     slices.Concat(f.hooks("verifier", c.Verifier), f.hooks(s.at.at("verifier"), s.Verifier)),
		Exports:     slices.Concat([]task.Export{{Path: artifactsDir}}, f.exports("", c.Artifacts), f.exports(s.at, s.Artifacts)),
	}
	instruction, _ := f.text(path.Join(s.dir, "instruction.md"))
	t.Instruction = withoutCanary(instruction)

	env := &t.Environment
	env.User = cmp.Or(f.user(s.at.at("agent"), s.Agent.User), f.user("agent", c.Agent.User), m.User)
	env.Network.Agent = either(f.policy(s.at.at("agent"), s.Agent.networkKeys), f.policy("agent", c.Agent.networkKeys))
	if s.Name != "" {
		t.Stage = &task.Stage{Name: s.Name, Least: f.least(s.at.at("min_reward"), s.MinReward)}
		f.prepareStep(ctx, env, s)
	}
	f.addVerifier(ctx, &t, c, m, s)
	return t.WithDefaults()
}

// limits fills in generous bounds where the formats have none.
func limits(l task.Limits, agent, verifier task.Duration) task.Limits {
	l.Time, l.CommandTime, l.CheckTime = agent, agent, verifier
	l.Steps, l.Processes = 500, 4096
	l.Memory, l.Disk = cmp.Or(l.Memory, 4<<30), cmp.Or(l.Disk, 10<<30)
	return l
}

func (f *folder) prepareStep(ctx context.Context, env *task.Environment, s step) {
	workdir := path.Join(s.dir, "workdir")
	env.Placed = slices.Concat(env.Placed, f.files(ctx, workdir, ""))
	if f.has(path.Join(workdir, setupScript)) {
		awaitHealth(env)
		env.Commands = append(env.Commands, task.Command{Shell: `bash "$PWD"/` + setupScript, User: env.User})
	}
	if s.Healthcheck != nil {
		awaitHealth(env)
		env.Health = f.health(s.at.at("healthcheck"), s.Healthcheck)
	}
}

func (f *folder) least(at key, value any) map[string]float64 {
	if value == nil {
		return nil
	}
	named, ok := value.(map[string]any)
	if !ok {
		named = map[string]any{mainReward: value}
	}
	least := map[string]float64{}
	for name, value := range named {
		if least[name], ok = number(value); !ok {
			f.refuseKey(at, "%v is not a number; give one, or a table of them", value)
		}
	}
	return least
}

func (f *folder) solution(ctx context.Context, c config, s step) *task.Solution {
	dir := path.Join(s.dir, "solution")
	if !f.has(dir) {
		dir = "solution"
	}
	if !f.has(path.Join(dir, solveScript)) {
		return nil
	}
	env := map[string]string{"DEBIAN_FRONTEND": "noninteractive"}
	maps.Copy(env, c.Solution.Env)
	return &task.Solution{
		Files: f.files(ctx, dir, "/solution"),
		Shell: f.exportLine("solution.env", env) + logged("/solution/"+solveScript, agentLogs+"/oracle.txt"),
	}
}

// logged sends a solution's output to a file, in which a server that it leaves running can go on writing, and shows the end.
func logged(command, log string) string {
	return command + " >" + log + " 2>&1\nstatus=$?\ntail -n 20 " + log + "\nexit $status"
}
