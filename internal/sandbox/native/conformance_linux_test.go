package native_test

import (
	"errors"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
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

// copyFor copies a file to a folder of a user's own, where a store can be made beside it.
func copyFor(t *testing.T, uid int, name string) string {
	home := t.TempDir()
	if err := errors.Join(os.Chmod(filepath.Dir(home), 0o711), os.Chown(home, uid, -1)); err != nil {
		t.Fatal(err)
	}
	if output, err := exec.Command("install", "-m", "644", name, home).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return filepath.Join(home, filepath.Base(name))
}

func rerunAs(t *testing.T, uid, gid int, mode native.Mode) {
	if os.Geteuid() != 0 {
		t.Skip("only root can run the tests as another user")
	}
	t.Parallel()
	cmd := exec.Command("/proc/self/exe", "-test.v", "-test.timeout=8m", "-test.run=^Test(Conformance|Host|Image|KilledHarness|PID1Is)")
	cmd.Dir, cmd.Env = "/", []string{"PATH=/usr/bin:/bin"}
	if rootfs := os.Getenv("TRIALBOX_TEST_ROOTFS"); rootfs != "" {
		cmd.Env = append(cmd.Env, "TRIALBOX_TEST_ROOTFS="+copyFor(t, uid, rootfs))
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}
	output, err := cmd.CombinedOutput()
	if err == nil && strings.Contains(string(output), "no sandbox on this machine") {
		t.Skipf("%s", output)
	}
	if err != nil || !strings.Contains(string(output), "mode: "+string(mode)+";") {
		t.Errorf("as %d, wanting mode %q: %v\n%s", uid, mode, err, output)
	}
}
