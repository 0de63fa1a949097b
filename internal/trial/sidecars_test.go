package trial_test

import (
	"os"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/sandbox/docker"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/trial"
)

func TestSidecars(t *testing.T) {
	engine := os.Getenv("TRIALBOX_TEST_DOCKER")
	if engine == "" {
		t.Skip("TRIALBOX_TEST_DOCKER names no engine")
	}
	host, digest := imageHost(t, v1.Config{})
	host.Sandboxes = docker.New(docker.Options{Host: engine, Images: host.Images.Store})
	t.Cleanup(func() { host.Sandboxes.Close() })

	seeder := task.Sidecar{Name: "seeder", Finishes: true, Environment: task.Environment{
		Image: digest, Volumes: []sandbox.Volume{{Name: "site", Target: "/out"}}, Process: shellProcess("sleep 0.3; echo seeded > /out/page"),
	}}
	web := task.Sidecar{Name: "web", Aliases: []string{"shop"}, Environment: task.Environment{
		Image: digest, Workdir: "/site", Volumes: []sandbox.Volume{{Name: "site", Target: "/site", ReadOnly: true}},
		Process: shellProcess("test -e page && exec python3 -m http.server 80 2> /tmp/requests"),
		Health:  &task.Health{Argv: []string{"curl", "-f", "localhost/"}, Interval: 10 * moment, Retries: 200},
	}}
	spec := task.Task{
		Environment: task.Environment{Image: digest, Sidecars: []task.Sidecar{seeder, web}},
		Collect:     []task.Command{{Sidecar: "web", Shell: "mkdir /logs; grep -c /page /tmp/requests > /logs/count"}},
		Artifacts:   []string{"/logs"},
		Exports:     []task.Export{{Sidecar: "web", Path: "/logs/count"}, {Sidecar: "web", Path: "/logs/absent"}},
		Grader:      &task.Environment{Image: digest},
		Checks:      append(runs("grep -x 1 /logs/count && test ! -e /logs/absent"), answerIs("seeded")),
	}
	got := play(t, host, spec, program("mkdir /logs; echo 9 | tee /logs/count > /logs/absent; curl -sf shop/page"))
	wantEnding(t, got, trial.Passed, trajectory.Finished, "")

	spec.Environment.Sidecars[0].Environment.Process = shellProcess("sleep 0.3; echo no data; exit 2")
	got = play(t, host, spec, program("true"))
	if wantEnding(t, got, trial.Errored, "", trajectory.SandboxFault); !strings.Contains(got.Reason, "the sidecar seeder") {
		t.Errorf("the reason, %q, does not name the sidecar", got.Reason)
	}
}
