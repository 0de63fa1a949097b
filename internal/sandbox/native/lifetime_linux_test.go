package native_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/sandbox/native"
)

// state returns a process's state and parent, or nothing if it is gone.
func state(pid int) (letter string, parent int) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	_, _ = fmt.Sscan(string(stat[strings.LastIndexByte(string(stat), ')')+1:]), &letter, &parent)
	return letter, parent
}

// descendants lists a process's children before theirs.
func descendants(pid int) (pids []int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		child, _ := strconv.Atoi(entry.Name())
		if _, parent := state(child); parent == pid {
			pids = append(append(pids, child), descendants(child)...)
		}
	}
	return pids
}

func anyAlive(pids []int) bool {
	return slices.ContainsFunc(pids, func(pid int) bool {
		letter, _ := state(pid)
		return letter != "" && letter != "Z"
	})
}

func cgroupsOf(keeper int) (dirs []string) {
	_ = filepath.WalkDir("/sys/fs/cgroup", func(dir string, entry fs.DirEntry, _ error) error {
		if entry != nil && strings.HasPrefix(entry.Name(), fmt.Sprintf("trialbox-%d-", keeper)) {
			dirs = append(dirs, dir)
			return fs.SkipDir
		}
		return nil
	})
	return dirs
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func TestKilledHarnessLeavesNothing(t *testing.T) {
	_, capabilities := newBackend(t, native.Options{})
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		cmd := harness("sleeping trials")
		stdout, _ := cmd.StdoutPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		line, _ := bufio.NewReader(stdout).ReadString('\n')
		pids := descendants(cmd.Process.Pid)
		if line != "started\n" || len(pids) != 1+4*2 {
			t.Fatalf("got %q and processes %v", line, pids)
		}
		if slices.Contains(capabilities.Enforced, sandbox.Memory) && len(cgroupsOf(pids[0])) < 4 {
			t.Error("the sandboxes' cgroups were not found")
		}
		_ = cmd.Process.Signal(signal)
		_ = cmd.Wait()
		eventually(t, "every process has ended", func() bool { return !anyAlive(pids) })
		if left := cgroupsOf(pids[0]); len(left) > 0 {
			t.Errorf("cgroups are left: %v", left)
		}
		if mounts, _ := os.ReadFile("/proc/self/mountinfo"); strings.Contains(string(mounts), "/tmp/skeleton") {
			t.Errorf("mounts are left:\n%s", mounts)
		}
	}
}

func TestKilledKeeperIsReplacedAndOnlyItsCgroupsSwept(t *testing.T) {
	bystander, _ := newBackend(t, native.Options{})
	other := start(t, bystander)
	kept := cgroupsOf(bystander.KeeperPID())
	backend, _ := newBackend(t, native.Options{})
	s, dead := start(t, backend), backend.KeeperPID()
	run(t, s, "sleep 600 &")
	pids := descendants(dead)
	_ = syscall.Kill(dead, syscall.SIGKILL)
	eventually(t, "the sandbox has ended", func() bool { return !anyAlive(pids) })
	if err := s.KillAll(t.Context()); !errors.Is(err, sandbox.ErrLost) {
		t.Errorf("got %v, want ErrLost", err)
	}
	// PID 1's other threads may outlast its first, and keep a cgroup busy for the first sweep.
	eventually(t, "a new keeper has swept", func() bool {
		next, _ := newBackend(t, native.Options{})
		return next.Close() == nil && len(cgroupsOf(dead)) == 0
	})
	if !run(t, start(t, backend), "true").OK() || !run(t, other, "true").OK() || !slices.Equal(kept, cgroupsOf(bystander.KeeperPID())) {
		t.Error("a living owner's sandbox was harmed")
	}
}

func TestStoppedSandboxIsLost(t *testing.T) {
	for name, call := range map[string]func(context.Context, sandbox.Sandbox) error{
		"exec": func(ctx context.Context, s sandbox.Sandbox) error {
			_, err := s.Exec(ctx, sandbox.Command{})
			return err
		},
		"put": func(ctx context.Context, s sandbox.Sandbox) error {
			return s.Put(ctx, func(sandbox.FileFunc) error { return nil })
		},
		"kill all": func(ctx context.Context, s sandbox.Sandbox) error { return s.KillAll(ctx) },
		"walk":     func(ctx context.Context, s sandbox.Sandbox) error { return s.Walk(ctx, "/", nil) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			backend, _ := newBackend(t, native.Options{})
			backend.SetGrace(100 * time.Millisecond)
			s := start(t, backend)
			pids := descendants(backend.KeeperPID())
			_ = syscall.Kill(pids[0], syscall.SIGSTOP)
			eventually(t, "PID 1 has stopped", func() bool { letter, _ := state(pids[0]); return letter == "T" })
			ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
			defer cancel()
			if err := call(ctx, s); !errors.Is(err, sandbox.ErrLost) {
				t.Errorf("got %v, want ErrLost", err)
			}
			eventually(t, "PID 1 has ended", func() bool { return !anyAlive(pids) })
			backend.SetGrace(time.Minute)
		})
	}
}

func TestClosedBackendEndsItsSandboxes(t *testing.T) {
	backend, _ := newBackend(t, native.Options{})
	run(t, start(t, backend), "sleep 600 &")
	pids := descendants(backend.KeeperPID())
	if err := backend.Close(); err != nil || anyAlive(pids) {
		t.Errorf("close: %v; processes alive: %t", err, anyAlive(pids))
	}
	if _, err := backend.Start(t.Context(), sandbox.Spec{Image: sandbox.HostImage}); err == nil {
		t.Error("a closed backend started a sandbox")
	}
}

func TestCPULimitThrottles(t *testing.T) {
	backend, capabilities := newBackend(t, native.Options{})
	if !slices.Contains(capabilities.Enforced, sandbox.CPUs) {
		t.Skip("no cpu cgroup is writable")
	}
	s, err := backend.Start(t.Context(), sandbox.Spec{Image: sandbox.HostImage, Resources: sandbox.Resources{CPUs: 0.05}})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	run(t, s, "while :; do :; done &")
	dir := cgroupsOf(backend.KeeperPID())[0]
	eventually(t, "the loop is throttled", func() bool {
		stat, _ := os.ReadFile(dir + "/cpu.stat")
		return strings.Contains(string(stat), "nr_throttled") && !strings.Contains(string(stat), "nr_throttled 0\n")
	})
}
