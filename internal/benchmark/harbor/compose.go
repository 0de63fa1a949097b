package harbor

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/compose-spec/compose-go/v2/types"

	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/task"
)

// A composition turns the services of a compose file into machines.
type composition struct {
	*folder
	project

	loaded  *types.Project
	written document
}

// compose returns the agent's machine, with the other services as its sidecars.
func (f *folder) compose(ctx context.Context, p project) machine {
	c := composition{folder: f, project: p}
	if c.loaded, c.written = f.readProject(ctx, p); c.loaded == nil {
		return machine{}
	}
	main, ok := c.loaded.Services[p.main]
	if !ok {
		f.refuse(p.file(), "there is no service %s for the agent; add it", p.main)
		return machine{}
	}
	m := machine{c.environment(ctx, main), resources(main)}
	for _, name := range c.startOrder() {
		service := c.loaded.Services[name]
		c.vet(service)
		if name == p.main {
			continue
		}
		sidecar := task.Sidecar{Name: name, Aliases: c.aliases(service), Environment: c.environment(ctx, service), Finishes: c.finishes(name)}
		sidecar.Environment.Workdir = cmp.Or(service.WorkingDir, task.ImageWorkdir)
		for _, earlier := range m.Sidecars {
			_, needed := service.DependsOn[earlier.Name]
			sidecar.Late = sidecar.Late || needed && earlier.Late
		}
		if _, needed := service.DependsOn[p.main]; needed {
			sidecar.Late = true
		}
		m.Sidecars = append(m.Sidecars, sidecar)
		c.shareLogs(&m.Environment, sidecar)
	}
	return m
}

// startOrder lists each service after those on which it depends. The library has refused any cycle.
func (c composition) startOrder() []string {
	var order []string
	var visit func(name string)
	visit = func(name string) {
		service, enabled := c.loaded.Services[name]
		if !enabled || slices.Contains(order, name) {
			return
		}
		for _, needed := range slices.Sorted(maps.Keys(service.DependsOn)) {
			visit(needed)
		}
		order = append(order, name)
	}
	for _, name := range c.loaded.ServiceNames() {
		visit(name)
	}
	return order
}

func (c composition) finishes(name string) bool {
	for _, other := range c.loaded.Services {
		if other.DependsOn[name].Condition == types.ServiceConditionCompletedSuccessfully {
			return true
		}
	}
	return false
}

func (c composition) aliases(service types.ServiceConfig) []string {
	names := []string{service.Hostname, service.ContainerName}
	for _, network := range service.Networks {
		if network != nil {
			names = append(names, network.Aliases...)
		}
	}
	for _, other := range c.loaded.Services {
		for _, link := range other.Links {
			if alias, ok := strings.CutPrefix(link, service.Name+":"); ok {
				names = append(names, alias)
			}
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" || name == service.Name })
}

// vet notes the values that cannot be honoured, of keys that otherwise are.
func (c composition) vet(service types.ServiceConfig) {
	if mode := service.NetworkMode; mode != "" {
		c.need("compose's network_mode %s in %s", mode, service.Name)
	}
	if service.GetScale() != 1 {
		c.need("compose's replicas in %s", service.Name)
	}
	if d := service.Deploy; d != nil && d.Resources.Reservations != nil && len(d.Resources.Reservations.Devices) > 0 {
		c.need("compose's devices in %s", service.Name)
	}
	reachable := service.NetworkMode != ""
	for name, network := range service.Networks {
		_, shared := c.loaded.Services[c.main].Networks[name]
		if reachable = reachable || shared; network != nil && network.Ipv4Address+network.Ipv6Address != "" {
			c.need("a fixed address for %s", service.Name)
		}
		if declared := c.loaded.Networks[name]; declared.Internal || bool(declared.External) {
			c.need("the internal or external network %s", name)
		}
	}
	if !reachable {
		c.need("a network that keeps %s from the agent", service.Name)
	}
}

func resources(service types.ServiceConfig) task.Limits {
	limits := task.Limits{CPUs: float64(service.CPUS), Memory: task.Size(service.MemLimit)}
	if d := service.Deploy; d != nil && d.Resources.Limits != nil {
		limits.CPUs = cmp.Or(limits.CPUs, float64(d.Resources.Limits.NanoCPUs))
		limits.Memory = cmp.Or(limits.Memory, task.Size(d.Resources.Limits.MemoryBytes))
	}
	return limits
}

func (c composition) environment(ctx context.Context, service types.ServiceConfig) task.Environment {
	env := task.Environment{
		Image: reference(service.Image), Workdir: service.WorkingDir, User: service.User,
		Process: &task.Process{}, Health: composeHealth(service.HealthCheck),
	}
	if build := c.buildOf(service); build != nil {
		dir, _ := c.within(build.Context)
		file, _ := c.within(dockerfileOf(build))
		env.Image, env.Build = c.build(ctx, dir, file, c.buildTime)
		env.Build.Args, env.Build.Target = build.Args.ToMapping(), build.Target
	}
	if service.Entrypoint != nil { // which does away with the image's command too
		env.Process = &task.Process{Entrypoint: new([]string(service.Entrypoint)), Command: &[]string{}}
	}
	if service.Command != nil {
		env.Process.Command = new([]string(service.Command))
	}
	for name, value := range service.Environment.ToMapping() {
		setVariable(&env, name, value)
	}
	for name, value := range c.written.passedOn(service.Name, c.variables) {
		setHostVariable(&env, name, value)
	}
	for _, volume := range service.Volumes {
		c.mount(ctx, &env, service.Name, volume)
	}
	return env
}

// buildOf returns a service's build, or that of another service which makes the image that it names.
func (c composition) buildOf(service types.ServiceConfig) *types.BuildConfig {
	for _, name := range c.loaded.ServiceNames() {
		if other := c.loaded.Services[name]; service.Build == nil && other.Image == service.Image && other.Build != nil {
			return other.Build
		}
	}
	return service.Build
}

func (c composition) mount(ctx context.Context, env *task.Environment, service string, volume types.ServiceVolumeConfig) {
	log, isLog := strings.CutPrefix(volume.Source, hostLogs)
	switch declared := c.loaded.Volumes[volume.Source]; {
	case isLog && service == c.main:
	case isLog && c.logs[log] != "" && c.logs[log] != verifierLogs:
		env.Volumes = append(env.Volumes, sandbox.Volume{Name: logVolume + log, Target: volume.Target, ReadOnly: volume.ReadOnly})
	case isLog:
		c.need("the verifier's logs in %s", service)
	case volume.Type == types.VolumeTypeBind:
		name, _ := c.within(volume.Source)
		files := c.files(ctx, name, volume.Target)
		if files == nil {
			files = openFolders(volume.Target)
		}
		env.Placed = append(append(env.Placed, removal(volume.Target)), files...)
	case volume.Type != types.VolumeTypeVolume:
		c.need("a %s mount in %s", volume.Type, service)
	case bool(declared.External) || len(declared.DriverOpts) > 0:
		c.need("the host's volume %s", volume.Source)
	case volume.Source != "":
		env.Volumes = append(env.Volumes, sandbox.Volume{Name: volume.Source, Target: volume.Target, ReadOnly: volume.ReadOnly})
	}
}

// logVolume starts the name of a volume that stands for one of the host's log folders.
const logVolume = "trialbox-"

// shareLogs gives the agent's machine the log folders that a sidecar has.
func (c composition) shareLogs(main *task.Environment, sidecar task.Sidecar) {
	for _, volume := range sidecar.Environment.Volumes {
		log, isLog := strings.CutPrefix(volume.Name, logVolume)
		if shared := (sandbox.Volume{Name: volume.Name, Target: c.logs[log]}); isLog && shared.Target != "" && !slices.Contains(main.Volumes, shared) {
			main.Volumes = append(main.Volumes, shared)
		}
	}
}

// composeHealth has Docker's defaults, but tries at least each second: nothing needs the wait between tries,
// so long as a service is given as much time in all.
func composeHealth(h *types.HealthCheckConfig) *task.Health {
	if h == nil || h.Disable || len(h.Test) < 2 {
		return nil
	}
	duration := func(d *types.Duration, otherwise time.Duration) time.Duration {
		return cmp.Or(time.Duration(*cmp.Or(d, new(types.Duration))), otherwise)
	}
	interval, retries := duration(h.Interval, 30*time.Second), cmp.Or(*cmp.Or(h.Retries, new(uint64)), 3)
	health := &task.Health{
		Argv:          h.Test[1:],
		Timeout:       task.Duration(duration(h.Timeout, 30*time.Second)),
		StartPeriod:   task.Duration(duration(h.StartPeriod, 0)) + seconds(interval.Seconds()*float64(retries)),
		StartInterval: task.Duration(min(interval, time.Second)),
		Interval:      task.Duration(min(interval, time.Second)),
		Retries:       1,
	}
	if h.Test[0] == "CMD-SHELL" {
		health.Argv = []string{"sh", "-c", strings.Join(h.Test[1:], " ")}
	}
	return health
}
