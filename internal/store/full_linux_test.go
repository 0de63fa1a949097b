package store

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/trialbox/trialbox/internal/trial"
)

// smallDisk runs the calling test again in namespaces of its own, where it returns a directory on a 2 MiB disk.
// In the first process it returns "".
func smallDisk(t *testing.T) string {
	if dir := os.Getenv(childDir); dir != "" {
		ok(syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=2m"))
		return dir
	}
	cmd := child(t, t.TempDir())
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	out, err := cmd.CombinedOutput()
	if cmd.Process == nil || bytes.Contains(out, []byte(syscall.EPERM.Error())) {
		t.Skipf("cannot mount in a user namespace: %v\n%s", err, out)
	}
	if err != nil {
		t.Errorf("%v\n%s", err, out)
	}
	return ""
}

func wantFull(t *testing.T, err error) {
	t.Helper()
	wantError(t, err, "the disk is full; free some space")
	same(t, "IsFull", IsFull(err), true)
}

func fillDisk(t *testing.T, dir string) {
	f := must(os.CreateTemp(dir, "filler"))
	defer f.Close()
	_, err := f.Write(make([]byte, 2<<20))
	same(t, "filled", IsFull(err), true)
}

func TestDiskFillsDuringARun(t *testing.T) {
	disk := smallDisk(t)
	if disk == "" {
		return
	}
	ctx, dir := t.Context(), filepath.Join(disk, "store")
	s := create(t, dir)
	run := must(s.CreateRun(ctx, samplePlan(), sampleTasks()))
	recorded := 0
	for ; ; recorded++ {
		if err := s.Record(ctx, sampleTrial(run.ID, recorded+1, trial.Passed)); err != nil {
			wantFull(t, err)
			break
		}
	}
	fillDisk(t, disk)
	_, _, err := s.Blobs().Put(ctx, strings.NewReader("more"))
	wantFull(t, err)
	ok(s.Close())
	fillDisk(t, disk)

	s = must(Open(ctx, dir))
	defer s.Close()
	same(t, "some were recorded", recorded > 0, true)
	same(t, "trials", len(must(s.Trials(ctx, run.ID))), recorded)
}

func TestFullDiskCanBeReadAndPruned(t *testing.T) {
	disk := smallDisk(t)
	if disk == "" {
		return
	}
	ctx, dir := t.Context(), filepath.Join(disk, "store")
	s := create(t, dir)
	run := must(s.CreateRun(ctx, samplePlan(), sampleTasks()))
	want := sampleTrial(run.ID, 1, trial.Passed)
	var err error
	want.Trajectory, _, err = s.Blobs().Put(ctx, bytes.NewReader(make([]byte, 300<<10)))
	ok(err)
	ok(s.Record(ctx, want))
	ok(s.Close())
	fillDisk(t, disk)

	_, err = Create(ctx, dir)
	wantFull(t, err)
	_, err = Create(ctx, filepath.Join(disk, "new"))
	wantFull(t, err)

	s = must(Open(ctx, dir))
	same(t, "trial", must(s.FindTrial(ctx, want.ID)), want)
	same(t, "passed", must(s.Runs(ctx))[0].Passed, 1)
	must(s.Prune(ctx, []string{run.ID}))
	ok(s.Close())
	same(t, "runs", len(must(create(t, dir).Runs(ctx))), 0)
}
