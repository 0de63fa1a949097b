package docker

import (
	"os"
	"testing"

	"github.com/trialbox/trialbox/internal/sandbox/oci/ocitest"
	"github.com/trialbox/trialbox/internal/sandbox/sandboxtest"
)

// newBackend returns a backend on the engine that the tests were given, and an image for it.
func newBackend(tb testing.TB) (*Backend, string) {
	tb.Helper()
	host := os.Getenv("TRIALBOX_TEST_DOCKER")
	if host == "" {
		tb.Skip("TRIALBOX_TEST_DOCKER names no engine")
	}
	store, image := ocitest.Base(tb)
	backend := New(Options{Host: host, Images: store})
	tb.Cleanup(func() {
		if err := backend.Close(); err != nil {
			tb.Error(err)
		}
	})
	return backend, image
}

func TestConformance(t *testing.T) {
	t.Parallel()
	backend, image := newBackend(t)
	sandboxtest.Conform(t, backend, image, true)
}
