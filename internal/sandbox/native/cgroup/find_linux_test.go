package cgroup

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/moby/sys/mountinfo"
)

func TestFindParents(t *testing.T) {
	root := t.TempDir()
	for name, content := range map[string]string{
		"cpu/job/tasks":                         "",
		"v2/slice/cgroup.procs":                 "",
		"v2/slice/cgroup.subtree_control":       "memory pids\n",
		"v2/slice/scope/cgroup.procs":           "",
		"v2/slice/scope/cgroup.subtree_control": "\n",
	} {
		name = filepath.Join(root, name)
		_ = os.MkdirAll(filepath.Dir(name), 0o755)
		if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got := findParents("3:blkio:/\n2:cpu,cpuacct:/container/job\n0::/slice/scope\n", []*mountinfo.Info{
		{FSType: "cgroup2", Root: "/", Mountpoint: root + "/v2"},
		{FSType: "cgroup", Root: "/container", Mountpoint: root + "/cpu", VFSOptions: "rw,cpu,cpuacct"},
	})
	want := []parent{
		{root + "/cpu/job", false, []string{"cpu", "cpuacct"}},
		{root + "/v2/slice", true, []string{"memory", "pids"}},
	}
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(parent{})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
