//go:build !linux

package native

import (
	"context"
	"errors"
	"runtime"

	"github.com/trialbox/trialbox/internal/sandbox"
)

var errNotLinux = errors.New("native sandboxes need Linux, not " + runtime.GOOS)

// A Backend starts no sandbox on this operating system.
type Backend struct{}

// New returns a backend.
func New(Options) *Backend { return &Backend{} }

// Start always fails.
func (*Backend) Start(context.Context, sandbox.Spec) (sandbox.Sandbox, error) {
	return nil, errNotLinux
}

// Describe always fails.
func (*Backend) Describe(context.Context) (Capabilities, error) { return Capabilities{}, errNotLinux }

// Prune does nothing, since nothing is unpacked here.
func (*Backend) Prune(context.Context, []string) error { return nil }

// Close does nothing.
func (*Backend) Close() error { return nil }
