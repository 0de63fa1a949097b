package native_test

import (
	"archive/tar"
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/sandbox/native"
	"github.com/trialbox/trialbox/internal/sandbox/oci"
)

// A rig is a backend with a store of its own.
type rig struct {
	testing.TB
	*native.Backend
	store *oci.Store
	mode  native.Mode
}

func newRig(t testing.TB) *rig {
	t.Helper()
	store := &oci.Store{Dir: filepath.Join(t.TempDir(), "a:b,c")}
	backend, capabilities := newBackend(t, native.Options{Images: store})
	r := &rig{t, backend, store, capabilities.Mode}
	t.Cleanup(func() { r.check(backend.Prune(context.Background(), nil)) }) // with a range, nothing else may remove them
	return r
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

type entries = []tar.Header

func file(name string) tar.Header { return tar.Header{Name: name, Mode: 0o644} }

func dir(name string, mode int64) tar.Header {
	return tar.Header{Name: name, Typeflag: tar.TypeDir, Mode: mode}
}

func symlink(name, target string) tar.Header {
	return tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target}
}

func hardLink(name, target string) tar.Header {
	return tar.Header{Name: name, Typeflag: tar.TypeLink, Linkname: target}
}

// archive ends early at a file that claims to be huge.
func (r *rig) archive(headers entries) v1.Layer {
	var buffer bytes.Buffer
	w := tar.NewWriter(&buffer)
	for _, header := range headers {
		r.check(w.WriteHeader(&header))
		_, _ = w.Write(make([]byte, min(header.Size, 1<<20)))
	}
	_ = w.Close()
	return static.NewLayer(buffer.Bytes(), types.DockerUncompressedLayer)
}

func (r *rig) image(layers ...entries) string {
	var archives []v1.Layer
	for _, headers := range layers {
		archives = append(archives, r.archive(headers))
	}
	return r.put(empty.Image, archives...)
}

func (r *rig) put(base v1.Image, layers ...v1.Layer) string {
	image, err := mutate.AppendLayers(base, layers...)
	r.check(err)
	digest, err := r.store.Put(r.Context(), image)
	r.check(err)
	return digest
}

func (r *rig) start(image string, mounts ...sandbox.Mount) sandbox.Sandbox {
	r.Helper()
	s, err := r.Start(r.Context(), sandbox.Spec{Image: image, Mounts: mounts})
	r.check(err)
	r.Cleanup(func() { _ = s.Close() })
	return s
}

func (r *rig) walk(s sandbox.Sandbox, root string) (files []sandbox.File) {
	r.Helper()
	r.check(s.Walk(r.Context(), root, func(f sandbox.File, _ io.Reader) error {
		files = append(files, f)
		return nil
	}))
	return files
}

// list leaves out what every sandbox has.
func (r *rig) list(s sandbox.Sandbox) (lines []string) {
	for _, f := range r.walk(s, "/")[1:] {
		if line := fmt.Sprint(f.Path, " ", f.Mode); !strings.HasPrefix(line, "/etc") && line != "/tmp dtrwxrwxrwx" {
			lines = append(lines, line)
		}
	}
	return lines
}

func (r *rig) glob(pattern string) []string {
	names, err := filepath.Glob(filepath.Join(r.store.Dir, "native-*", pattern))
	r.check(err)
	return names
}

func TestImageLayersStack(t *testing.T) {
	t.Parallel()
	const regular, folder, link = " -rw-r--r--", " drwxr-xr-x", " Lrwxrwxrwx"
	marked := dir("d", 0o755)
	marked.PAXRecords = map[string]string{"SCHILY.xattr.user.overlay.opaque": "y", "SCHILY.xattr.trusted.overlay.opaque": "y"}
	for name, c := range map[string]struct {
		lower, upper entries
		want         []string
	}{
		"whiteouts": {
			entries{file("a"), file("b"), file("d/x")}, entries{file(".wh.a"), file(".wh.d"), file("no/.wh.x"), file("b/.wh.x")},
			[]string{"/b" + regular},
		},
		"a whiteout spares its own layer": {entries{file("d/old")}, entries{file("d/new"), file(".wh.d")}, []string{"/d" + folder, "/d/new" + regular}},
		"opaque": {
			entries{file("d/old"), file("d/sub/old")}, entries{file("d/sub/new"), file("d/.wh..wh..opq"), file("d/z")},
			[]string{"/d" + folder, "/d/sub" + folder, "/d/sub/new" + regular, "/d/z" + regular},
		},
		"remade folder": {entries{file("d/old")}, entries{file(".wh.d"), dir("d", 0o700)}, []string{"/d drwx------"}},
		"changed types": {entries{file("d/x"), file("f")}, entries{file("d"), dir("f", 0o755)}, []string{"/d" + regular, "/f" + folder}},
		"parents left out": {
			entries{dir("d", 0o2750), dir("usr/bin", 0o755), symlink("bin", "usr/bin")}, entries{file("d/x"), file("tmp/x"), file("bin/x")},
			[]string{"/bin" + link, "/d dgrwxr-x---", "/d/x" + regular, "/tmp/x" + regular, "/usr" + folder, "/usr/bin" + folder, "/usr/bin/x" + regular},
		},
		"hard link to a lower file": {entries{{Name: "a", Mode: 0o4755}}, entries{hardLink("b", "./a")}, []string{"/a urwxr-xr-x", "/b urwxr-xr-x"}},
		"devices": {
			entries{file("a")}, entries{{Name: "a", Typeflag: tar.TypeChar}, {Name: "b", Typeflag: tar.TypeBlock, Devmajor: 8}}, nil,
		},
		"overlay attributes": {entries{file("d/x")}, entries{marked}, []string{"/d" + folder, "/d/x" + regular}},
		"no mount points":    {entries{symlink("proc", "x"), file("dev")}, entries{file(".wh.tmp")}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			if diff := cmp.Diff(c.want, r.list(r.start(r.image(c.lower, c.upper)))); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestImageKeepsOwnersAndTimes(t *testing.T) {
	t.Parallel()
	r, then := newRig(t), time.Date(2001, 2, 3, 4, 5, 6, 0, time.UTC)
	s := r.start(r.image(entries{
		{Name: "d", Typeflag: tar.TypeDir, Mode: 0o500, Uid: 7, Gid: 8, ModTime: then},
		{Name: "d/far", Mode: 0o600, Uid: 1 << 20, ModTime: then},
		{Name: "d/setuid", Mode: 0o4755, Uid: 9, Size: 3, ModTime: then},
	}))
	want := []sandbox.File{
		{Path: "/d", Mode: fs.ModeDir | 0o500, UID: 7, GID: 8, ModTime: then},
		{Path: "/d/far", Mode: 0o600, UID: 65534, ModTime: then},
		{Path: "/d/setuid", Mode: fs.ModeSetuid | 0o755, UID: 9, Size: 3, ModTime: then},
	}
	if r.mode == native.SingleID {
		for i := range want {
			want[i].UID, want[i].GID, want[i].Mode = 0, 0, want[i].Mode&^fs.ModeSetuid
		}
	}
	if diff := cmp.Diff(want, r.walk(s, "/d")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if info, err := os.Stat(r.glob("")[0]); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the cache is open to others: %v, %v", info, err)
	}
}

func TestImageCannotWriteOutside(t *testing.T) {
	t.Parallel()
	r, outside := newRig(t), t.TempDir()
	victim, up := outside+"/victim", strings.Repeat("../", 20)
	r.check(os.WriteFile(victim, []byte("safe"), 0o600))
	for _, c := range []struct {
		layer   entries
		refusal string // empty if the victim's path is to be made inside
	}{
		{entries{file(victim)}, ""},
		{entries{symlink("out", outside), file("out/victim")}, ""},
		{entries{symlink("out", up+outside), file("out/.wh.victim"), file("out/.wh..wh..opq"), file("out/victim")}, ""},
		{entries{file(up + victim)}, "outside the image"},
		{entries{hardLink("x", up+victim)}, "outside the image"},
		{entries{hardLink("x", victim)}, "no such file"},
		{entries{symlink("out", outside), hardLink("x", "out/victim")}, "no such file"},
		{entries{file("d/.wh...")}, "whiteout of no file"},
		{entries{file(".wh.")}, "whiteout of no file"},
		{entries{symlink("loop", "loop"), file("loop/x")}, "links"},
		{entries{{Name: "huge", Size: 1 << 40}}, "more than 64 GiB"},
		{entries{{Name: "short", Size: 2 << 20}}, "unexpected EOF"},
	} {
		image := r.image(c.layer)
		if c.refusal == "" {
			if got := r.walk(r.start(image), victim); len(got) != 1 {
				t.Errorf("%v: inside, found %v", c.layer, got)
			}
		} else if _, err := r.Start(t.Context(), sandbox.Spec{Image: image}); err == nil || !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%v: got %v, want %q", c.layer, err, c.refusal)
		}
		if content, err := os.ReadFile(victim); string(content) != "safe" {
			t.Fatalf("%v: the victim holds %q, %v", c.layer, content, err)
		}
	}
}

func TestImageWithManyLayers(t *testing.T) {
	t.Parallel()
	r, layers := newRig(t), make([]entries, 498)
	for i := range layers {
		layers[i] = entries{file(fmt.Sprint("d/", i))}
	}
	if got := len(r.walk(r.start(r.image(layers[:110]...)), "/d")); got != 111 {
		t.Errorf("got %d files, want a folder of 110", got)
	}
	for i := range layers {
		layers[i] = nil
	}
	if _, err := r.Start(t.Context(), sandbox.Spec{Image: r.image(layers...)}); err == nil || !strings.Contains(err.Error(), "498 layers") {
		t.Errorf("got %v, want a refusal", err)
	}
}

func TestImageMountsAreNoChanges(t *testing.T) {
	t.Parallel()
	r, source := newRig(t), t.TempDir()
	image := r.image(entries{dir("usr/bin", 0o755), symlink("bin", "usr/bin"), symlink("etc/resolv.conf", "/run/missing")})
	for target, want := range map[string][]string{"/opt/new": nil, "/bin/new": {"/usr", "/usr/bin"}} {
		var got []string
		r.check(r.start(image, sandbox.Mount{Source: source, Target: target}).Changes(t.Context(), func(f sandbox.File, _ io.Reader) error {
			got = append(got, f.Path)
			return nil
		}))
		if !cmp.Equal(got, want) {
			t.Errorf("mounting on %s changed %v, want %v", target, got, want)
		}
	}
}

func TestImageRefusals(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	image := r.image(entries{file("a")})
	for want, spec := range map[string]sandbox.Spec{
		"need Docker": {Image: image, Peers: &sandbox.Peers{Group: "g"}},
		"sha256:0000": {Image: "sha256:" + strings.Repeat("0", 64)},
	} {
		if _, err := r.Start(t.Context(), spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	s := r.start(image)
	if got := run(t, s, "true"); got.Exit != 127 || !strings.Contains(got.Stderr.String(), "needs bash") {
		t.Errorf("a script: got %d, %q", got.Exit, &got.Stderr)
	}
	want := "ids end at 65535"
	if r.mode == native.SingleID {
		want = "get a subordinate id range"
	}
	got, err := sandbox.Run(t.Context(), s, sandbox.Command{Argv: []string{"/a"}, User: "70000"}, time.Minute, 1024)
	if err != nil || got.Exit != 126 || !strings.Contains(got.Stderr.String(), want) {
		t.Errorf("another user: got %d, %q, %v", got.Exit, &got.Stderr, err)
	}
}
