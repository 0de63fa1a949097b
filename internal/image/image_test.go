package image_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/image"
	"github.com/trialbox/trialbox/internal/sandbox/oci"
	"github.com/trialbox/trialbox/internal/sandbox/oci/ocitest"
	"github.com/trialbox/trialbox/internal/task"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// marked returns an image that can be told by its user.
func marked(t *testing.T, mark string) v1.Image {
	return must(mutate.Config(ocitest.Image(t, map[string]string{"mark": mark}), v1.Config{User: mark}))
}

func forProcessors(t *testing.T, processors ...string) v1.ImageIndex {
	var index v1.ImageIndex = empty.Index
	for _, processor := range processors {
		platform := &v1.Platform{OS: "linux", Architecture: processor}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: marked(t, processor), Descriptor: v1.Descriptor{Platform: platform}})
	}
	return index
}

// A machine has a store, a registry as its mirror, and none of the user's credentials.
type machine struct {
	t        *testing.T
	registry *ocitest.Registry
	store    *oci.Store
	settings image.Settings
	said     []string
}

func newMachine(t *testing.T) *machine {
	for _, variable := range []string{"HOME", "DOCKER_CONFIG", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "REGISTRY_AUTH_FILE"} {
		t.Setenv(variable, t.TempDir())
	}
	registry := ocitest.NewRegistry(t)
	return &machine{t: t, registry: registry, store: &oci.Store{Dir: t.TempDir()}, settings: image.Settings{Mirror: registry.Host}}
}

// process returns a provider that remembers nothing but what is stored.
func (m *machine) process() *image.Provider {
	p := &image.Provider{Store: m.store, Settings: m.settings}
	p.Say = func(format string, args ...any) { m.said = append(m.said, fmt.Sprintf(format, args...)) }
	m.t.Cleanup(p.Close)
	return p
}

func (m *machine) want(reference, mark string) image.Image {
	m.t.Helper()
	got, err := m.process().Get(m.t.Context(), task.Environment{Image: reference})
	if err != nil || got.Config.User != mark {
		m.t.Errorf("%s is %q (%v), want %q", reference, got.Config.User, err, mark)
	}
	return got
}

func (m *machine) wantError(reference, text string) {
	m.t.Helper()
	if _, err := m.process().Get(m.t.Context(), task.Environment{Image: reference}); err == nil || !strings.Contains(err.Error(), text) {
		m.t.Errorf("%s gives %v, want %q", reference, err, text)
	}
}

func saved(t *testing.T, tags ...string) []byte {
	images := map[name.Reference]v1.Image{}
	for _, tag := range tags {
		images[must(name.NewTag(tag))] = marked(t, tag)
	}
	var file bytes.Buffer
	check(tarball.MultiRefWrite(images, &file))
	return file.Bytes()
}

func write(t *testing.T, data []byte) string {
	file := filepath.Join(t.TempDir(), "image.tar")
	check(os.WriteFile(file, data, 0o600))
	return file
}

func TestATagIsResolvedOnceUntilItIsPulledAgain(t *testing.T) {
	m := newMachine(t)
	m.registry.Serve(t, "library/debian:12", marked(t, "old"))
	old := m.want("debian:12", "old")
	m.registry.Serve(t, "library/debian:12", marked(t, "new"))
	before := m.registry.Requests.Load()
	m.want(hub()+"/library/debian:12", "old")
	if n := m.registry.Requests.Load() - before; n > 0 {
		t.Errorf("%d requests for a known tag", n)
	}
	must(m.process().Pull(t.Context(), "debian:12"))
	m.want("debian:12", "new")
	m.want(old.Digest, "old")
	m.want("debian@"+must(marked(t, "new").Digest()).String(), "new")
}

func TestPlatforms(t *testing.T) {
	m := newMachine(t)
	m.registry.Serve(t, "a/both:1", forProcessors(t, "mips", runtime.GOARCH))
	m.registry.Serve(t, "a/other:1", forProcessors(t, "mips"))
	m.registry.Serve(t, "a/single:1", marked(t, "single"))
	m.want("a/both:1", runtime.GOARCH)
	m.wantError("a/other:1", "it is for linux/mips, not linux/"+runtime.GOARCH)
	m.settings.Platform = "linux/mips"
	m.wantError("a/single:1", "not linux/mips")
}

func TestFailuresNameTheRemedy(t *testing.T) {
	m := newMachine(t)
	m.wantError("absent:1", "pulling absent:1: "+m.registry.Host+" has no such image")
	m.wantError("sha256:"+strings.Repeat("0", 64), "trialbox images load")
	stopped := httptest.NewServer(nil)
	stopped.Close()
	m.settings.Mirrors = map[string]string{hub(): stopped.URL}
	m.wantError("absent:1", "cannot be reached")
}

func TestCredentialsAndPinning(t *testing.T) {
	m := newMachine(t)
	m.registry.Serve(t, "a/b:1", marked(t, "private"))
	pin := "sha256:" + strings.Repeat("2", 64)
	behind := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: m.registry.Host})
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "sesame" {
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		r.URL.Path = strings.Replace(r.URL.Path, pin, "1", 1)
		behind.ServeHTTP(w, r)
	}))
	defer front.Close()
	m.settings.Mirror = front.Listener.Addr().String()
	m.wantError("a/b:1", "docker login "+m.settings.Mirror)
	config := fmt.Appendf(nil, `{"auths": {%q: {"auth": %q}}}`, m.settings.Mirror, base64.StdEncoding.EncodeToString([]byte("me:sesame")))
	check(os.WriteFile(filepath.Join(os.Getenv("DOCKER_CONFIG"), "config.json"), config, 0o600))
	m.want("a/b:1", "private")
	m.wantError("a/b@"+pin, "does not match")
}

func TestTheMostExactSubstituteStandsIn(t *testing.T) {
	m := newMachine(t)
	m.registry.Serve(t, "library/base:latest", marked(t, "base"))
	m.registry.Serve(t, "library/snake:latest", marked(t, "snake"))
	m.settings.Substitute = map[string]string{"*": "base", "python:*": "snake", hub() + "/library/python:2": write(t, saved(t, "file"))}
	m.want("python:2", "file")
	m.want(hub()+"/library/python:3", "snake")
	if got := m.want("example.com/a/b", "base").StandIn; !cmp.Equal(got, []string{"The image base stood in for example.com/a/b."}) {
		t.Errorf("stand-ins: %q", got)
	}
	if got := m.want("base", "base").StandIn; got != nil {
		t.Errorf("an image stands in for itself: %q", got)
	}
}

func TestTheEngineIsAskedFirst(t *testing.T) {
	m := newMachine(t)
	m.registry.Serve(t, "library/public:latest", marked(t, "public"))
	p := m.process()
	p.Engine = func(_ context.Context, reference string) (io.ReadCloser, error) {
		if reference != "local:latest" {
			return nil, fs.ErrNotExist
		}
		return io.NopCloser(bytes.NewReader(saved(t, "local"))), nil
	}
	for _, reference := range []string{"local", "public"} {
		if got := must(p.Get(t.Context(), task.Environment{Image: reference})); got.Config.User != reference {
			t.Errorf("%s is %q", reference, got.Config.User)
		}
	}
}

func TestArchives(t *testing.T) {
	var zipped, packed bytes.Buffer
	zip := gzip.NewWriter(&zipped)
	must(zip.Write(saved(t, runtime.GOARCH)))
	check(zip.Close())
	folder := t.TempDir()
	check(must(layout.Write(folder, empty.Index)).AppendIndex(forProcessors(t, "mips", runtime.GOARCH)))
	pack := tar.NewWriter(&packed)
	check(pack.AddFS(os.DirFS(folder)))
	check(pack.Close())

	for _, file := range []string{write(t, zipped.Bytes()), folder, write(t, packed.Bytes())} {
		m := newMachine(t)
		m.settings.Substitute = map[string]string{"x": file}
		m.want("x", runtime.GOARCH)
		m.want("x", runtime.GOARCH)
		if len(m.said) != 1 {
			t.Errorf("want one load, got %q", m.said)
		}
	}

	m, two := newMachine(t), saved(t, "one", "two")
	for problem, data := range map[string][]byte{"holds 2 images": two, "neither": []byte("FROM x"), "unexpected EOF": two[:600]} {
		m.settings.Substitute = map[string]string{"x": write(t, data)}
		m.wantError("x", problem)
	}
	must(m.process().Load(t.Context(), write(t, two)))
	m.want("one", "one")
	m.want("two:latest", "two")
}

func TestABuildIsKeptUntilItsBaseChanges(t *testing.T) {
	m, blobs := newMachine(t), blob.Folder(t.TempDir())
	m.settings.Substitute = map[string]string{"debian": "base"}
	m.registry.Serve(t, "library/base:latest", marked(t, "old"))
	source := image.Context{Dir: ".", FS: fstest.MapFS{"Dockerfile": {Data: []byte("FROM debian\nCOPY a /\n")}, "a": {}}}
	want := func(mark string, builds int) {
		t.Helper()
		p := m.process()
		p.Blobs = blobs
		got := must(p.Get(t.Context(), task.Environment{Image: "./Dockerfile", Build: must(source.Read(t.Context(), blobs))}))
		if n := strings.Count(strings.Join(m.said, "\n"), "Building"); got.Config.User != mark || len(got.StandIn) != 1 || n != builds {
			t.Errorf("got %+v after %d builds, want %s after %d, with a stand-in", got, n, mark, builds)
		}
	}
	want("old", 1)
	want("old", 1)
	m.registry.Serve(t, "library/base:latest", marked(t, "new"))
	must(m.process().Pull(t.Context(), "debian"))
	want("new", 2)
}

func TestAContextLeavesOutWhatIsIgnored(t *testing.T) {
	source := image.Context{Dir: "e", Omit: func(name string) bool { return name == "e/secret" }, FS: fstest.MapFS{
		"e/Dockerfile": {}, "e/.dockerignore": {Data: []byte("\ufeff.*\r\nlogs\r\n!logs/a/keep\r\n!secret\r\n")},
		"e/logs/a/keep": {}, "e/logs/a/drop": {}, "e/secret/x": {}, "e/run": {Mode: 0o700},
	}}
	var got []string
	for _, file := range must(source.Read(t.Context(), blob.Folder(t.TempDir()))).Context {
		got = append(got, fmt.Sprintf("%s %o", file.Path, file.Mode.Perm()))
	}
	if diff := cmp.Diff([]string{"Dockerfile 644", "logs 755", "logs/a 755", "logs/a/keep 644", "run 755"}, got); diff != "" {
		t.Error(diff)
	}
}

// hub returns the default registry as people write it.
func hub() string { return strings.TrimPrefix(name.DefaultRegistry, "index.") }
