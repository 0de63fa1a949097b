// Package sandboxtest gives tests a real sandbox, and holds every backend to the same behaviour.
package sandboxtest

import (
	"testing"

	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/sandbox/native"
)

// Backend returns a native backend that is closed when the test ends.
// If this machine cannot start sandboxes, it skips the test with the reason.
func Backend(t testing.TB) sandbox.Backend {
	t.Helper()
	backend := native.New(native.Options{})
	t.Cleanup(func() {
		if err := backend.Close(); err != nil {
			t.Errorf("close the sandbox backend: %v", err)
		}
	})
	if _, err := backend.Describe(t.Context()); err != nil {
		t.Skipf("no sandbox on this machine: %v", err)
	}
	return backend
}
