package cgroup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"

	"github.com/trialbox/trialbox/internal/sandbox"
)

// An Owner makes cgroups that are named after this process. It is safe for concurrent use.
type Owner struct {
	parents []parent
	prefix  string
	serial  atomic.Int64
}

// NewOwner finds where this process may make cgroups, which may be nowhere, and removes those of dead owners.
func NewOwner() *Owner {
	membership, _ := os.ReadFile("/proc/self/cgroup")
	mounts, _ := mountinfo.GetMounts(mountinfo.FSTypeFilter("cgroup", "cgroup2"))
	o := &Owner{parents: findParents(string(membership), mounts), prefix: prefix(os.Getpid())}
	for _, p := range o.parents {
		p.sweep()
	}
	return o
}

// A Group is one sandbox's cgroups.
type Group struct {
	Tasks   []*os.File // of version 1: a thread joins by writing 0 to each
	Unified *os.File   // of version 2, or nil: a directory to clone into
	Bounded []sandbox.Resource

	dirs []string
}

// New makes cgroups for those resources that have a bound and a controller.
func (o *Owner) New(resources sandbox.Resources) (*Group, error) {
	g := &Group{}
	name := o.prefix + strconv.FormatInt(o.serial.Add(1), 10)
	for _, p := range o.parents {
		bounds := slices.DeleteFunc(boundsOf(resources, p.unified), func(b bound) bool {
			return !b.wanted || !slices.Contains(p.controllers, b.controller)
		})
		if len(bounds) == 0 {
			continue
		}
		if err := g.add(filepath.Join(p.dir, name), p.unified, bounds); err != nil {
			g.Remove()
			return nil, fmt.Errorf("make a cgroup: %w", err)
		}
	}
	return g, nil
}

// A bound is how one controller holds one resource.
type bound struct {
	resource    sandbox.Resource
	wanted      bool
	controller  string
	file        string
	value       int64
	swapFile    string // absent where swap is not counted
	swapAllowed int64
}

func boundsOf(r sandbox.Resources, unified bool) []bound {
	const period, leastQuota, mostProcesses = 100_000, 1000, 1 << 22 // the kernel's; times in microseconds
	quota, processes := max(int64(r.CPUs*period), leastQuota), int64(min(r.Processes, mostProcesses-1))
	if unified {
		return []bound{
			{sandbox.CPUs, r.CPUs > 0, "cpu", "cpu.max", quota, "", 0},
			{sandbox.Memory, r.Memory > 0, "memory", "memory.max", r.Memory, "memory.swap.max", 0},
			{sandbox.Processes, r.Processes > 0, "pids", "pids.max", processes, "", 0},
		}
	}
	return []bound{
		{sandbox.CPUs, r.CPUs > 0, "cpu", "cpu.cfs_quota_us", quota, "", 0},
		{sandbox.Memory, r.Memory > 0, "memory", "memory.limit_in_bytes", r.Memory, "memory.memsw.limit_in_bytes", r.Memory},
		{sandbox.Processes, r.Processes > 0, "pids", "pids.max", processes + 1, "", 0}, // one is the thread that joins
	}
}

func (g *Group) add(dir string, unified bool, bounds []bound) error {
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	g.dirs = append(g.dirs, dir)
	for _, b := range bounds {
		if err := b.set(dir); err != nil {
			return err
		}
		g.Bounded = append(g.Bounded, b.resource)
	}
	if unified {
		// A detached mount, so that ".." from the descriptor leads to nothing of the host's.
		fd, err := unix.OpenTree(unix.AT_FDCWD, dir, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC)
		g.Unified = os.NewFile(uintptr(fd), dir)
		return os.NewSyscallError("open_tree", err)
	}
	tasks, err := os.OpenFile(dir+"/tasks", os.O_WRONLY, 0)
	g.Tasks = append(g.Tasks, tasks)
	return err
}

func (b bound) set(dir string) error {
	err := write(dir+"/"+b.file, b.value)
	if b.file == "cpu.cfs_quota_us" && errors.Is(err, unix.EINVAL) {
		return nil // version 1 refuses a quota above an ancestor's, which then holds in its place
	}
	if err != nil || b.swapFile == "" {
		return err
	}
	if err := write(dir+"/"+b.swapFile, b.swapAllowed); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func write(name string, value int64) error {
	file, err := os.OpenFile(name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = file.WriteString(strconv.FormatInt(value, 10))
	return err
}

// Remove frees the group, whose processes must have ended. What it cannot remove is left to a later sweep.
func (g *Group) Remove() {
	for _, file := range append(g.Tasks, g.Unified) {
		_ = file.Close()
	}
	for _, dir := range g.dirs {
		// The kernel lets go of a process a moment after it is reaped.
		for wait := time.Millisecond; errors.Is(unix.Rmdir(dir), unix.EBUSY) && wait < time.Second; wait *= 2 {
			time.Sleep(wait)
		}
	}
}
