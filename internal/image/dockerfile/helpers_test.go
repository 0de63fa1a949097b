package dockerfile

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/sandbox/oci"
	"github.com/trialbox/trialbox/internal/sandbox/oci/ocitest"
	"github.com/trialbox/trialbox/internal/task"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// tarOf packs entries written as "dir/", "name=content", "link->target" or "link=>original". All belong to 7:8.
func tarOf(entries ...string) string {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, entry := range entries {
		h, content := tar.Header{Name: entry, Typeflag: tar.TypeDir, Mode: 0o750, Uid: 7, Gid: 8}, ""
		if name, target, ok := strings.Cut(entry, "->"); ok {
			h.Name, h.Linkname, h.Typeflag = name, target, tar.TypeSymlink
		} else if name, target, ok := strings.Cut(entry, "=>"); ok {
			h.Name, h.Linkname, h.Typeflag = name, target, tar.TypeLink
		} else if name, text, ok := strings.Cut(entry, "="); ok {
			h.Name, h.Size, h.Typeflag, content = name, int64(len(text)), tar.TypeReg, text
		}
		_ = w.WriteHeader(&h)
		must(io.WriteString(w, content))
	}
	w.Close()
	return out.String()
}

// tinyBuilder has no sandboxes, and one base, named tiny.
func tinyBuilder(t *testing.T) *Builder {
	t.Helper()
	store := &oci.Store{Dir: t.TempDir()}
	layer := func(entries ...string) v1.Layer {
		return must(store.PutLayer(t.Context(), strings.NewReader(tarOf(entries...))))
	}
	image := must(mutate.AppendLayers(ocitest.Image(t),
		layer("usr/", "usr/bin/", "usr/bin/a=tool", "usr/bin/b=>usr/bin/a", "usr/bin/gone=x", "bin->usr/bin", "up->../../..", "loop->loop",
			"old/", "old/x=x", "etc/", "etc/passwd=app:x:1000:1001::/:\n", "etc/group=staff:x:50:\n"),
		layer("usr/bin/.wh.gone=", "old/", "old/y=y", "old/.wh..wh..opq=")))
	digest := must(store.Put(t.Context(), must(mutate.Config(image, v1.Config{Cmd: []string{"bash"}, Env: []string{"PATH=/bin"}}))))
	return &Builder{Store: store, Blobs: blob.Folder(t.TempDir()), Base: func(_ context.Context, name string) (string, error) {
		if name != "tiny" {
			return "", fmt.Errorf("no image %s", name)
		}
		return digest, nil
	}}
}

// contextOf stores files by their paths. A content of "->target" is a link.
func contextOf(t *testing.T, b *Builder, contents map[string]string) (files task.Files) {
	t.Helper()
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		file := task.File{File: sandbox.File{Path: name, Mode: 0o644}}
		if target, ok := strings.CutPrefix(contents[name], "->"); ok {
			file.Mode, file.Link = fs.ModeSymlink|0o777, target
		} else {
			var err error
			if file.Digest, file.Size, err = b.Blobs.Put(t.Context(), strings.NewReader(contents[name])); err != nil {
				t.Fatal(err)
			}
		}
		files = append(files, file)
	}
	return files
}

func mustBuild(t *testing.T, b *Builder, spec task.Build) string {
	t.Helper()
	digest, err := b.Build(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	return digest
}

// lastLayer lists the top layer as "name mode uid:gid content", in name order.
func lastLayer(b *Builder, digest string) (lines []string) {
	layers := must(must(b.Store.Get(digest)).Layers())
	stream := must(layers[len(layers)-1].Uncompressed())
	defer stream.Close()
	for r := tar.NewReader(stream); ; {
		h, err := r.Next()
		if errors.Is(err, io.EOF) {
			return slices.Sorted(slices.Values(lines))
		}
		line := fmt.Sprintf("%s %o %d:%d %s%s", must(h, err).Name, h.Mode, h.Uid, h.Gid, h.Linkname, must(io.ReadAll(r)))
		if strings.HasPrefix(path.Base(h.Name), whiteout) {
			line = h.Name
		}
		lines = append(lines, strings.TrimSpace(line))
	}
}

type countingBackend struct {
	sandbox.Backend
	starts atomic.Int64
}

func (c *countingBackend) Start(ctx context.Context, spec sandbox.Spec) (sandbox.Sandbox, error) {
	c.starts.Add(1)
	return c.Backend.Start(ctx, spec)
}
