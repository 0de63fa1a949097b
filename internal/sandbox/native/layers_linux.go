package native

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"strings"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/trialbox/trialbox/internal/sandbox/native/keeper"
	"github.com/trialbox/trialbox/internal/sandbox/native/overlay"
	"github.com/trialbox/trialbox/internal/sandbox/oci"
)

// maxLayers leaves room for the first and last of [layersOf], and for the targets of mounts.
const maxLayers = overlay.MaxLower - 3

// A layer is an archive in its place in an image.
type layer struct {
	diffID string
	open   func() (io.ReadCloser, error)

	// name is that of its folder. It covers the DiffIDs below too, since they decide
	// the modes of parents that the archive leaves out, and where its paths lead.
	name string
}

// layersOf returns the layers of a stored image, lowest first, between two that make it fit to run.
func layersOf(store *oci.Store, digest string) ([]layer, error) {
	image, err := store.Get(digest)
	if err != nil {
		return nil, err
	}
	config, err := image.ConfigFile()
	if err != nil {
		return nil, err
	}
	if count := len(config.RootFS.DiffIDs); count > maxLayers {
		return nil, fmt.Errorf("it has %d layers, and a native sandbox takes %d; merge some", count, maxLayers)
	}
	layers := []layer{generate(seed{"tmp/", 0o1777, ""})}
	for _, diffID := range config.RootFS.DiffIDs {
		layers = append(layers, layer{diffID: diffID.String(), open: func() (io.ReadCloser, error) { return openLayer(image, diffID) }})
	}
	layers = append(layers, generate(
		seed{"dev/", 0o755, ""}, seed{"proc/", 0o755, ""},
		seed{"etc/hostname", 0o644, keeper.Hostname}, seed{"etc/hosts", 0o644, keeper.Hosts}, seed{"etc/resolv.conf", 0o644, ""},
	))
	var below string
	for i := range layers {
		below = fmt.Sprintf("%x", sha256.Sum256([]byte(below+" "+layers[i].diffID)))
		layers[i].name = below
	}
	return layers, nil
}

func openLayer(image v1.Image, diffID v1.Hash) (io.ReadCloser, error) {
	stored, err := image.LayerByDiffID(diffID)
	if err != nil {
		return nil, err
	}
	return stored.Uncompressed()
}

// A seed is a file of a generated layer or, with a final slash, a folder.
type seed struct {
	name    string
	mode    int64
	content string
}

func generate(seeds ...seed) layer {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, s := range seeds {
		header := &tar.Header{Typeflag: tar.TypeReg, Name: s.name, Mode: s.mode, Size: int64(len(s.content)), ModTime: time.Unix(1, 0)}
		if strings.HasSuffix(s.name, "/") {
			header.Typeflag = tar.TypeDir
		}
		_ = w.WriteHeader(header) // to memory
		_, _ = io.WriteString(w, s.content)
	}
	_ = w.Close()
	return layer{
		diffID: fmt.Sprintf("sha256:%x", sha256.Sum256(archive.Bytes())),
		open:   func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil },
	}
}
