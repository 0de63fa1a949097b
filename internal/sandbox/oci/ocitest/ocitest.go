// Package ocitest gives tests images, and a registry to pull them from.
package ocitest

import (
	"archive/tar"
	"bytes"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/trialbox/trialbox/internal/sandbox/oci"
)

// Image returns an image for this machine's processor, with a layer for each map from paths to contents.
// A path that ends in / is a folder. Everything belongs to root and has mode 755.
func Image(tb testing.TB, layers ...map[string]string) v1.Image {
	tb.Helper()
	var made []v1.Layer
	for _, files := range layers {
		var archive bytes.Buffer
		w := tar.NewWriter(&archive)
		for _, path := range slices.Sorted(maps.Keys(files)) {
			must(tb, w.WriteHeader(&tar.Header{Name: strings.TrimPrefix(path, "/"), Mode: 0o755, Size: int64(len(files[path]))}))
			_, err := w.Write([]byte(files[path]))
			must(tb, err)
		}
		must(tb, w.Close())
		made = append(made, static.NewLayer(archive.Bytes(), types.DockerUncompressedLayer))
	}
	return assemble(tb, made...)
}

// Base returns the root file system in the tarball $TRIALBOX_TEST_ROOTFS as a stored image, or skips the test.
// The store is a folder beside the tarball, which all tests share and none may prune.
func Base(tb testing.TB) (*oci.Store, string) {
	tb.Helper()
	path := os.Getenv("TRIALBOX_TEST_ROOTFS")
	if path == "" {
		tb.Skip("TRIALBOX_TEST_ROOTFS does not name the tarball of a root file system")
	}
	file, err := os.Open(path)
	must(tb, err)
	defer file.Close()
	info, err := file.Stat()
	must(tb, err)

	store := &oci.Store{Dir: path + ".cache/images"}
	key := fmt.Sprint("rootfs ", info.Size(), info.ModTime().UnixNano())
	unlock, err := store.Lock(tb.Context(), key)
	must(tb, err)
	defer unlock()
	if digest, ok := store.Lookup(key); ok {
		return store, digest
	}
	layer, err := store.PutLayer(tb.Context(), file)
	must(tb, err)
	digest, err := store.Put(tb.Context(), assemble(tb, layer))
	must(tb, err)
	must(tb, store.SetName(oci.Name{Key: key, Label: path, Digest: digest}))
	return store, digest
}

func assemble(tb testing.TB, layers ...v1.Layer) v1.Image {
	tb.Helper()
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: "linux", Architecture: runtime.GOARCH, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{Env: []string{"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"}},
	})
	must(tb, err)
	image, err = mutate.AppendLayers(image, layers...)
	must(tb, err)
	return image
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
