package trial_test

import (
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"github.com/trialbox/trialbox/internal/image"
	"github.com/trialbox/trialbox/internal/sandbox/sandboxtest"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/trial"
)

// imageHost returns a host that has the base image with a configuration, and that image's digest.
func imageHost(t *testing.T, config v1.Config) (*trial.Host, string) {
	t.Helper()
	backend, store, digest := sandboxtest.ImageBackend(t)
	host := bareHost(t)
	host.Sandboxes, host.Images = backend, &image.Provider{Store: store}
	t.Cleanup(host.Images.Close)
	img, err := store.Get(digest)
	if err == nil {
		img, err = mutate.Config(img, config)
	}
	if err == nil {
		digest, err = store.Put(t.Context(), img)
	}
	if err != nil {
		t.Fatal(err)
	}
	return host, digest
}

func TestAnImagesConfigurationApplies(t *testing.T) {
	host, digest := imageHost(t, v1.Config{
		Env: []string{"A=image", "B=image"}, User: "nobody", WorkingDir: "/srv/app",
		Entrypoint: []string{"sh", "-c", `echo $0 > /tmp/started`}, Cmd: []string{"unused"},
	})
	spec := task.Task{
		Environment: task.Environment{
			Image: digest, Workdir: task.ImageWorkdir, Env: map[string]string{"B": "task"},
			Process: &task.Process{Command: &[]string{"given"}}, Health: &task.Health{Command: "test -s /tmp/started", Interval: moment, Retries: 500},
		},
		Files: task.Files{fileOf(t, host, "notes", "")},
		Checks: append(runs(`test "$(whoami) $PWD $A" = "root /srv/app image" -a -s /workspace/notes`),
			checkOf("run", map[string]string{"command": "test -e out"}), answerIs("nobody /srv/app image task given")),
	}.WithDefaults()
	got := play(t, host, spec, program("echo x > /workspace/notes && touch out && echo $(whoami) $PWD $A $B $(cat /tmp/started)"))
	if wantEnding(t, got, trial.Passed, trajectory.Finished, ""); got.Image.Digest != digest {
		t.Errorf("the image recorded is %q, want %q", got.Image.Digest, digest)
	}

	spec.Environment.Image = "sha256:" + strings.Repeat("0", 64)
	again, err := host.Regrade(t.Context(), &spec, got)
	if err != nil {
		t.Fatal(err)
	}
	wantEnding(t, again, trial.Passed, trajectory.Finished, "")

	got.Image.Digest = spec.Environment.Image
	if again, _ = host.Regrade(t.Context(), &spec, got); again.Fault != trajectory.GraderFault || !strings.Contains(again.Reason, "is not on this machine") {
		t.Errorf("with the image gone, the fault is %q and the reason %q", again.Fault, again.Reason)
	}
}

func TestSetupMayMakeTheAgentsUser(t *testing.T) {
	host, digest := imageHost(t, v1.Config{})
	spec := task.Task{
		Environment: task.Environment{Image: digest, User: "worker", Setup: []string{"useradd -m worker; touch roots"}, Shell: task.PersistentShell},
		Checks:      runs(`test "$(cat out)" = "worker /home/worker" -a ! -s roots`),
	}
	got := play(t, host, spec, func(attempt *trial.Trial) { _, _ = attempt.CallTool(bash("echo $(whoami) $HOME | tee roots > out")) })
	wantEnding(t, got, trial.Passed, trajectory.Finished, "")
}
