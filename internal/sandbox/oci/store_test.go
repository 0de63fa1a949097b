package oci_test

import (
	"errors"
	"io"
	"io/fs"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	"github.com/trialbox/trialbox/internal/sandbox/oci"
	"github.com/trialbox/trialbox/internal/sandbox/oci/ocitest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAnImageComesBackWhole(t *testing.T) {
	store, image := &oci.Store{Dir: t.TempDir()}, must(random.Image(100, 3))
	digest := must(store.Put(t.Context(), image))
	if want := must(image.Digest()).String(); digest != want {
		t.Errorf("stored as %s, want %s", digest, want)
	}
	if err := validate.Image(must(store.Get(digest))); err != nil {
		t.Error(err)
	}
	if _, err := store.Get("sha256:" + strings.Repeat("0", 64)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing image gives %v", err)
	}
}

type damagedLayer struct{ v1.Layer }

func (damagedLayer) Compressed() (io.ReadCloser, error) {
	return io.NopCloser(strings.NewReader("something else")), nil
}

type mislabelledLayer struct{ v1.Layer }

func (l mislabelledLayer) DiffID() (v1.Hash, error) {
	return v1.NewHash("sha256:" + strings.Repeat("1", 64))
}

func TestALayerThatIsNotWhatItClaimsIsRefused(t *testing.T) {
	sound := must(ocitest.Image(t, map[string]string{"a": "b"}).Layers())[0]
	for _, layer := range []v1.Layer{damagedLayer{sound}, mislabelledLayer{sound}} {
		store, image := &oci.Store{Dir: t.TempDir()}, must(mutate.AppendLayers(ocitest.Image(t), layer))
		for range 2 { // the second time, the store may have the blob
			if _, err := store.Put(t.Context(), image); err == nil || !strings.Contains(err.Error(), "damaged") {
				t.Errorf("%T gives %v", layer, err)
			}
		}
		if _, err := store.Get(must(image.Digest()).String()); err == nil {
			t.Errorf("the image with a %T was stored", layer)
		}
	}
}

func TestPruneKeepsSharedLayersAndWaitsForUsers(t *testing.T) {
	store, base := &oci.Store{Dir: t.TempDir()}, must(random.Image(100, 1))
	more := must(mutate.AppendLayers(base, must(must(random.Image(100, 1)).Layers())...))
	for key, image := range map[string]v1.Image{"base": base, "more": more} {
		if err := store.SetName(oci.Name{Key: key, Digest: must(store.Put(t.Context(), image))}); err != nil {
			t.Fatal(err)
		}
	}
	keep, derived := func(name oci.Name) bool { return name.Key == "base" }, func([]string) error { return nil }
	release := must(store.Hold(t.Context()))
	if _, err := store.Prune(keep, derived); err == nil {
		t.Error("pruned a store that is held")
	}
	release()
	if freed := must(store.Prune(keep, derived)); freed < 100 {
		t.Errorf("freed %d bytes", freed)
	}
	if _, err := store.Get(must(more.Digest()).String()); err == nil {
		t.Error("the other image is still there")
	}
	digest, _ := store.Lookup("base")
	if err := validate.Image(must(store.Get(digest))); err != nil {
		t.Error(err)
	}
}
