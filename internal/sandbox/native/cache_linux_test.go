package native_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/sandbox/native"
	"github.com/trialbox/trialbox/internal/sandbox/oci/ocitest"
)

const unpacked = "layers/*[0-9a-f]"

func TestImageLayersAreSharedAndPruned(t *testing.T) {
	t.Parallel()
	r, base := newRig(t), entries{{Name: "private/a", Uid: 5}, {Name: "private/", Uid: 5}}
	first, second := r.image(base), r.image(base, entries{file("b")})
	var group errgroup.Group
	for _, image := range []string{first, second, first, second} {
		group.Go(func() error {
			other := native.New(native.Options{Images: r.store})
			defer other.Close()
			s, err := other.Start(t.Context(), sandbox.Spec{Image: image})
			if err != nil {
				return err
			}
			return s.Close()
		})
	}
	r.check(group.Wait())
	count := func(want int) {
		t.Helper()
		if got := r.glob(unpacked); len(got) != want {
			t.Errorf("got %d layers, want %d", len(got), want)
		}
	}
	count(5) // the two, with one generated below them and one above each
	if left := r.glob("scratch/*"); len(left) > 0 {
		t.Errorf("closing left %v", left)
	}
	s := r.start(second)
	if err := r.Prune(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "are running") {
		t.Errorf("pruning under a sandbox: got %v", err)
	}
	r.check(s.Close())
	r.check(r.Prune(t.Context(), []string{first}))
	count(3)
	r.check(r.Prune(t.Context(), nil))
	count(0)
	if got := r.walk(r.start(second), "/b"); len(got) != 1 {
		t.Errorf("after a prune, found %v", got)
	}
}

func TestImageScratchOfAKilledKeeperIsSwept(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	image := r.image(entries{file("a")})
	s := r.start(image)
	dead := r.glob("scratch/*")[0]
	r.check(unix.Kill(r.KeeperPID(), unix.SIGKILL))
	r.check(s.Close())
	r.AwaitKeeper()
	r.start(image)
	if _, err := os.Stat(dead); err == nil {
		t.Errorf("%s is still there", dead)
	}
}

func TestImageWithTheWrongDiffIDIsNotCached(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	image := r.image(entries{file("a"), file("b")})
	stored, err := r.store.Get(image)
	r.check(err)
	manifest, err := stored.Manifest()
	r.check(err)
	blob := filepath.Join(r.store.Dir, "blobs", manifest.Layers[0].Digest.Hex)
	r.check(os.Chmod(blob, 0o600))
	r.check(os.Truncate(blob, 512)) // between two entries, as when a harness is killed
	if _, err := r.Start(t.Context(), sandbox.Spec{Image: image}); err == nil || !strings.Contains(err.Error(), "has the digest") {
		t.Errorf("got %v", err)
	}
	if got := r.glob(unpacked); len(got) != 1 {
		t.Errorf("got %v, want only the generated layer", got)
	}
}

func TestImageAdministersItself(t *testing.T) {
	t.Parallel()
	store, base := ocitest.Base(t)
	backend, capabilities := newBackend(t, native.Options{Images: store})
	s, err := backend.Start(t.Context(), sandbox.Spec{Image: base, Resources: sandbox.Resources{Processes: 50}})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if capabilities.Mode == native.SingleID {
		run(t, s, `echo 'APT::Sandbox::User "root";' >/etc/apt/apt.conf.d/one-id`)
	}
	got := run(t, s, `set -e; cd /tmp; mkdir -p p/DEBIAN p/usr/share/new; echo 1 >p/usr/share/new/file
		printf 'Package: new\nVersion: 1\nArchitecture: all\nMaintainer: none\nDescription: none\n' >p/DEBIAN/control
		{ dpkg-deb -b p new.deb; apt-get install -y ./new.deb; dpkg --verify new; dpkg --purge new; } >&2
		stat -c %h /usr/bin/perl`)
	if !got.OK() || got.Stdout.String() != "2\n" {
		t.Errorf("exit %d, %q: %s", got.Exit, &got.Stdout, &got.Stderr)
	}
	if capabilities.Mode == native.SingleID {
		limited := []string{"bash", "-c", "until (($(ulimit -u) < 100)); do sleep 0.01; done"}
		got, err := sandbox.Run(t.Context(), s, sandbox.Command{Argv: limited}, time.Minute, 1024)
		if err != nil || !got.OK() {
			t.Errorf("a program has no limit on processes: %+v, %v", got, err)
		}
	}
}
