package harbor

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/trialbox/trialbox/internal/image"
	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/task"
)

// Places in a sandbox that tasks rely on.
const (
	logsDir      = "/logs"
	agentLogs    = "/logs/agent"
	verifierLogs = "/logs/verifier"
	artifactsDir = "/logs/artifacts"
	testsDir     = "/tests"
)

// Names in a task's folder.
const (
	environmentDir = "environment"
	dockerfile     = "Dockerfile"
	composeFile    = "docker-compose.yaml"
	testScript     = "test.sh"
	solveScript    = "solve.sh"
	setupScript    = "setup.sh"
)

// A machine is an environment, with the limits that its description gives.
type machine struct {
	task.Environment

	limits task.Limits
}

// idle replaces an image's command, and keeps its entrypoint.
func idle() []string { return []string{"sh", "-c", "sleep infinity"} }

// defines reports whether a folder says how to make a machine.
func (f *folder) defines(dir string) bool {
	return f.has(path.Join(dir, dockerfile)) || f.has(path.Join(dir, composeFile))
}

// machine reads an environment's table, whose Dockerfile or compose file is in dir.
func (f *folder) machine(ctx context.Context, at key, table environmentTable, dir string) machine {
	f.vetHardware(at, table)
	limits := task.Limits{
		CPUs:   f.positive(at.at("cpus"), table.CPUs),
		Memory: f.size(at.at("memory"), table.MemoryMB, table.Memory),
		Disk:   f.size(at.at("storage"), table.StorageMB, table.Storage),
	}
	buildTime := f.duration(at.at("build_timeout_sec"), table.BuildTimeout, 10*time.Minute)
	m := machine{Environment: task.Environment{Process: &task.Process{Command: new(idle())}}}
	switch {
	case f.has(path.Join(dir, composeFile)):
		m = f.compose(ctx, f.harborProject(table, dir, limits, buildTime))
	case table.DockerImage != "":
		if m.Image = reference(table.DockerImage); dir == environmentDir && !f.defines(dir) {
			m.Placed = f.files(ctx, dir, "")
		}
	case f.defines(dir):
		m.Image, m.Build = f.build(ctx, dir, path.Join(dir, dockerfile), buildTime)
	case f.has(dir):
		f.need("a machine from a cloud provider (it has no docker_image, and no %s/%s)", dir, dockerfile)
	default:
		f.refuseKey(at, "there is no image; set docker_image, or add %s/%s", dir, dockerfile)
	}
	m.limits = task.Limits{CPUs: cmp.Or(m.limits.CPUs, limits.CPUs), Memory: cmp.Or(m.limits.Memory, limits.Memory), Disk: limits.Disk}

	if table.Workdir != "" && !path.IsAbs(table.Workdir) && !strings.EqualFold(table.OS, "windows") {
		f.refuseKey(at.at("workdir"), "%q is not an absolute path; start it with /", table.Workdir)
	} else if table.Workdir != "" {
		m.Workdir = path.Clean(table.Workdir)
	}
	m.Workdir, m.Skills = cmp.Or(m.Workdir, task.ImageWorkdir), table.SkillsDir
	m.Placed = append(openFolders(logsDir, agentLogs, artifactsDir, verifierLogs), m.Placed...)
	m.Network.Default = f.baseline(at, table)
	setVariables(&m.Environment, table.Env)
	if table.Healthcheck != nil {
		awaitHealth(&m.Environment)
		m.Health = f.health(at.at("healthcheck"), table.Healthcheck)
	}
	return m
}

// reference keeps an image's name from being taken for one of Trialbox's own words.
func reference(name string) string {
	if name == sandbox.HostImage || name == task.NoImage {
		return name + ":latest"
	}
	return name
}

func (f *folder) build(ctx context.Context, dir, file string, limit task.Duration) (name string, build *task.Build) {
	build, err := image.Context{FS: f.root.FS(), Dir: dir, Dockerfile: file}.Read(ctx, f.Blobs)
	if err != nil {
		f.refuse(file, "it cannot be built: %v", err)
		build = &task.Build{}
	}
	build.Time = limit
	return path.Join(f.id, file), build
}

func (f *folder) vetHardware(at key, table environmentTable) {
	if table.GPUs > 0 {
		f.need("a GPU")
	}
	if table.TPU != nil {
		f.need("a TPU")
	}
	switch strings.ToLower(table.OS) {
	case "", "linux":
	case "windows":
		f.need("Windows")
	default:
		f.refuseKey(at.at("os"), "%q is not a system; use linux or windows", table.OS)
	}
}

func (f *folder) baseline(at key, table environmentTable) task.Policy {
	otherwise := task.Policy{task.OpenNetwork}
	if table.AllowInternet != nil && !*table.AllowInternet {
		otherwise = task.Policy{task.NoNetwork}
	}
	return either(f.policy(at, table.networkKeys), otherwise)
}

func (f *folder) health(at key, table *healthTable) *task.Health {
	if table == nil {
		return nil
	}
	if strings.TrimSpace(table.Command) == "" {
		f.refuseKey(at, "there is no command; add one")
	}
	return &task.Health{
		Command:       table.Command,
		Interval:      f.duration(at.at("interval_sec"), table.Interval, 5*time.Second),
		Timeout:       f.duration(at.at("timeout_sec"), table.Timeout, 30*time.Second),
		Retries:       max(*cmp.Or(table.Retries, new(3)), 1),
		StartPeriod:   seconds(table.StartPeriod),
		StartInterval: f.duration(at.at("start_interval_sec"), table.StartInterval, 5*time.Second),
	}
}

// awaitHealth turns a machine's health check into a command, so that further commands or another check can follow it.
// That command keeps trying for as long as the check could have taken.
func awaitHealth(env *task.Environment) {
	h := env.Health
	if h == nil {
		return
	}
	try := shellescape.QuoteCommand(h.Argv)
	if h.Argv == nil {
		try = "bash -c " + shellescape.Quote(h.Command)
	}
	env.Health = nil
	env.Commands = append(env.Commands, task.Command{
		Shell: fmt.Sprintf("until %s; do sleep %.3f; done", try, time.Duration(h.Interval).Seconds()),
		Time:  h.StartPeriod + task.Duration(h.Retries)*(h.Interval+h.Timeout),
	})
}
