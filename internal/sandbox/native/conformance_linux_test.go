package native_test

import (
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/sandbox/native"
	"github.com/trialbox/trialbox/internal/sandbox/oci/ocitest"
	"github.com/trialbox/trialbox/internal/sandbox/sandboxtest"
)

func TestConformance(t *testing.T) {
	t.Parallel()
	backend, capabilities := newBackend(t, native.Options{})
	t.Logf("mode: %s; enforced: %v; shortfalls: %q", capabilities.Mode, capabilities.Enforced, capabilities.Shortfalls)
	sandboxtest.Conform(t, backend, sandbox.HostImage, capabilities.Mode != native.SingleID)
}

func TestConformanceOnAnImage(t *testing.T) {
	t.Parallel()
	store, base := ocitest.Base(t)
	backend, capabilities := newBackend(t, native.Options{Images: store})
	sandboxtest.Conform(t, backend, base, capabilities.Mode != native.SingleID)
}

func TestRootlessWithOneID(t *testing.T) {
	const nobodyInParticular = 54321
	rerunAs(t, nobodyInParticular, nobodyInParticular, native.SingleID)
}

func TestRootlessWithARange(t *testing.T) {
	name := os.Getenv("TRIALBOX_TEST_SUBUID_USER")
	if name == "" {
		t.Skip("TRIALBOX_TEST_SUBUID_USER names no user with a subordinate id range")
	}
	account, err := user.Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	uid, _ := strconv.Atoi(account.Uid)
	gid, _ := strconv.Atoi(account.Gid)
	rerunAs(t, uid, gid, native.IDRange)
}

func rerunAs(t *testing.T, uid, gid int, mode native.Mode) {
	if os.Geteuid() != 0 {
		t.Skip("only root can run the tests as another user")
	}
	t.Parallel()
	cmd := exec.Command("/proc/self/exe", "-test.v", "-test.timeout=3m", "-test.run=^Test(Conformance|Host|KilledHarness|PID1Is)")
	cmd.Dir, cmd.Env = "/", []string{"PATH=/usr/bin:/bin"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}
	output, err := cmd.CombinedOutput()
	if err == nil && strings.Contains(string(output), "no sandbox on this machine") {
		t.Skipf("%s", output)
	}
	if err != nil || !strings.Contains(string(output), "mode: "+string(mode)+";") {
		t.Errorf("as %d, wanting mode %q: %v\n%s", uid, mode, err, output)
	}
}
