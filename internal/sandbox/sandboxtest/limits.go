package sandboxtest

import (
	"slices"
	"strconv"
	"strings"

	"github.com/trialbox/trialbox/internal/sandbox"
)

func isolation(m *machine) {
	m.want("touch /tmp/mine /usr/local/bin/mine /dev/shm/mine; sleep 600 &", "")
	m.another(sandbox.Resources{}).want("ls /tmp/mine /usr/local/bin/mine /dev/shm/mine; pgrep -x sleep; true", "")
	m.want("tail -n +3 /proc/net/dev | cut -d: -f1", "lo")
	m.want("(: </dev/tcp/127.0.0.1/9) 2>&1 | grep -o -m1 refused", "refused") // not unreachable: lo is up
	for _, script := range []string{
		"mount -t tmpfs none /mnt", "umount /proc", "unshare -U true", "unshare -m true", "unshare -C true",
		"mknod /tmp/null c 1 3", "hostname other", "echo 9 >/proc/sys/user/max_user_namespaces",
	} {
		if got := m.run(sandbox.Command{Script: script}); got.OK() {
			m.Errorf("%s succeeded", script)
		}
	}
	m.want("for signal in {1..64}; do kill -$signal 1; done; kill -9 -1; true", "")
	m.want("echo alive", "alive")
}

// enforces reports whether a bound is said to hold. One that is not need not be tested.
func (m *machine) enforces(resource sandbox.Resource) bool {
	enforced := slices.Contains(m.Enforced(), resource)
	if !enforced {
		m.Logf("the %s limit is not enforced", resource)
	}
	return enforced
}

func processLimit(m *machine) {
	if got := m.Enforced(); len(got) > 0 {
		m.Errorf("with no bounds, %v are enforced", got)
	}
	if m = m.another(sandbox.Resources{Processes: 20}); !m.enforces(sandbox.Processes) {
		return
	}
	// Unlike bash, setsid gives up at once when it cannot fork.
	m.run(sandbox.Command{Script: "seq 60 | xargs -I{} setsid -f sleep 600"})
	m.run(sandbox.Command{Script: "pids=(/proc/[0-9]*); echo $((${#pids[@]} - 1)) >/tmp/count"})
	m.check(m.KillAll(m.Context()))
	if count, _ := strconv.Atoi(m.output("cat /tmp/count")); count < 10 || count > 20 {
		m.Errorf("%d processes ran under a limit of 20", count)
	}
}

func memoryLimit(m *machine) {
	if m = m.another(sandbox.Resources{Memory: 64 << 20}); !m.enforces(sandbox.Memory) {
		return
	}
	for size, want := range map[string]int{"16M": 0, "200M": 137} {
		if got := m.run(sandbox.Command{Script: "dd if=/dev/zero of=/dev/null count=1 bs=" + size}).Exit; got != want {
			m.Errorf("using %s of 64M: exit %d, want %d", size, got, want)
		}
	}
	m.want("echo alive", "alive")

	// Files may use up the memory, and no process can be killed to free it. Commands may then fail, but not the sandbox.
	for range 10 {
		m.run(sandbox.Command{Script: "head -c 100M /dev/zero >>/dev/shm/fill"})
	}
	m.check(m.KillAll(m.Context()))
	m.check(m.put(entry{File: sandbox.File{Path: "/dev/shm/fill", Removed: true}}))
	m.want("echo alive", "alive")
}

func diskLimit(m *machine) {
	if m = m.another(sandbox.Resources{Disk: 4 << 20}); !m.enforces(sandbox.Disk) {
		return
	}
	m.want("for dir in /tmp /usr/local /dev/shm; do head -c 1500K /dev/zero >$dir/fill && echo ok || echo full; done", "ok\nok\nfull")
	m.refused("put on a full disk", m.put(regular("/tmp/more", strings.Repeat("x", 1<<20))))
	if len(m.changes()) == 0 {
		m.Error("a full disk shows no changes")
	}
	m.want("rm /tmp/fill; cd /tmp; seq 10000 | xargs touch 2>&1 | grep -o -m1 'No space'", "No space")
}
