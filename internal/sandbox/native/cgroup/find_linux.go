package cgroup

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"
)

// A parent is a cgroup in which we may make others.
type parent struct {
	dir         string
	unified     bool
	controllers []string
}

// findParents returns at most one parent in each hierarchy, given the text of /proc/self/cgroup.
func findParents(membership string, mounts []*mountinfo.Info) []parent {
	var parents []parent
	for line := range strings.Lines(membership) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) < 3 {
			continue
		}
		for _, mount := range mounts {
			if p, ok := findParent(mount, strings.Split(fields[1], ","), fields[2]); ok {
				parents = append(parents, p)
				break
			}
		}
	}
	return parents
}

func findParent(mount *mountinfo.Info, controllers []string, own string) (parent, bool) {
	below, err := filepath.Rel(mount.Root, own)
	if err != nil || !filepath.IsLocal(below) {
		return parent{}, false
	}
	dir := filepath.Join(mount.Mountpoint, below)
	if mount.FSType == "cgroup" {
		mounted := slices.Contains(strings.Split(mount.VFSOptions, ","), controllers[0])
		return parent{dir: dir, controllers: controllers}, mounted && isWritable(dir)
	}
	if controllers[0] != "" {
		return parent{}, false
	}
	// In version 2, only the root may both hold processes and pass on controllers, so a sibling is likelier.
	for _, dir := range []string{dir, filepath.Dir(dir)} {
		enabled, _ := os.ReadFile(dir + "/cgroup.subtree_control")
		if controllers := strings.Fields(string(enabled)); len(controllers) > 0 && isWritable(dir) && isWritable(dir+"/cgroup.procs") {
			return parent{dir, true, controllers}, true
		}
	}
	return parent{}, false
}

func isWritable(name string) bool { return unix.Access(name, unix.W_OK) == nil }

// prefix returns how the names of a process's cgroups begin, or nothing if it is gone.
// The start time tells it from a later process with the same id.
func prefix(pid int) string {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	// The fields after the program's name, which may hold anything.
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	const state, startTime = 0, 19
	if len(fields) <= startTime || fields[state] == "Z" {
		return ""
	}
	return fmt.Sprintf("trialbox-%d-%s-", pid, fields[startTime])
}

// sweep removes the cgroups whose owners are dead.
func (p parent) sweep() {
	entries, _ := os.ReadDir(p.dir)
	for _, entry := range entries {
		var pid, startTime, serial int
		if _, err := fmt.Sscanf(entry.Name(), "trialbox-%d-%d-%d", &pid, &startTime, &serial); err != nil {
			continue
		}
		if entry.Name() != prefix(pid)+strconv.Itoa(serial) {
			_ = unix.Rmdir(filepath.Join(p.dir, entry.Name()))
		}
	}
}
