package native_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/sandbox/native"
)

// roleVariable has the test binary play a harness of its own, instead of running tests.
const roleVariable = "NATIVE_TEST_ROLE"

var bounded = sandbox.Resources{CPUs: 0.5, Memory: 256 << 20, Processes: 64, Disk: 64 << 20}

func TestMain(m *testing.M) {
	switch os.Getenv(roleVariable) {
	case "":
		os.Exit(m.Run())
	case "sleeping trials":
		backend := native.New(native.Options{})
		for range 4 {
			play(backend, "setsid sleep 600 &")
		}
		fmt.Println("started")
		time.Sleep(time.Minute)
	case "no user namespaces":
		must(os.WriteFile("/proc/sys/user/max_user_namespaces", []byte("0"), 0))
		play(native.New(native.Options{}), "true")
	case "mount below usr":
		must(unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""))
		must(unix.Mount("tmpfs", "/usr/local", "tmpfs", 0, ""))
		must(os.MkdirAll("/usr/local/store/secret", 0o755))
		backend := native.New(native.Options{Hide: []string{"/usr/local/store"}})
		play(backend, "find /usr/local; touch /usr/local/x /usr/x 2>&1")
		fmt.Println(backend.Describe(context.Background()))
	}
}

func must(err error) {
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func play(backend sandbox.Backend, script string) {
	s, err := backend.Start(context.Background(), sandbox.Spec{Image: sandbox.HostImage, Resources: bounded})
	must(err)
	_, err = s.Exec(context.Background(), sandbox.Command{Script: script, Stdout: os.Stdout})
	must(err)
	keep = append(keep, s)
}

// keep stops the collector from closing a role's sandboxes.
var keep []sandbox.Sandbox

func harness(role string) *exec.Cmd {
	cmd := exec.Command("/proc/self/exe")
	cmd.Env = []string{roleVariable + "=" + role}
	return cmd
}

func newBackend(t testing.TB, options native.Options) (*native.Backend, native.Capabilities) {
	t.Helper()
	backend := native.New(options)
	t.Cleanup(func() { _ = backend.Close() })
	capabilities, err := backend.Describe(t.Context())
	if err != nil {
		t.Skipf("no sandbox on this machine: %v", err)
	}
	return backend, capabilities
}

func start(t testing.TB, backend sandbox.Backend) sandbox.Sandbox {
	t.Helper()
	s, err := backend.Start(t.Context(), sandbox.Spec{Image: sandbox.HostImage, Resources: bounded})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func run(t testing.TB, s sandbox.Sandbox, script string) *sandbox.Result {
	t.Helper()
	result, err := sandbox.Run(t.Context(), s, sandbox.Command{Script: script}, time.Minute, 1<<20)
	if err != nil {
		t.Fatal(err)
	}
	return result
}
