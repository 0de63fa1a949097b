// Package dockerfile builds images from Dockerfiles with no daemon: a RUN is a command in a sandbox, and its layer is what changed.
package dockerfile

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/moby/buildkit/frontend/dockerfile/instructions"
	"github.com/moby/buildkit/frontend/dockerfile/parser"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/sandbox/oci"
	"github.com/trialbox/trialbox/internal/task"
)

// A Builder is safe for concurrent use, and several processes may share its store.
type Builder struct {
	Store     *oci.Store
	Sandboxes sandbox.Backend // on the same store
	Blobs     blob.Store      // has the files of contexts

	// Base puts the image that a FROM or a --from names in the store, and returns its digest.
	Base func(ctx context.Context, reference string) (digest string, err error)

	Log io.Writer // takes each instruction and its output, as plain text; nil to discard
}

// Build puts an image in the store, and returns its digest.
func (b *Builder) Build(ctx context.Context, spec task.Build) (digest string, err error) {
	return "", errors.ErrUnsupported
}

// Check reports the mistakes in a Dockerfile, and what it uses that cannot be built, each with its line.
func Check(text string) error {
	tree, err := parser.Parse(strings.NewReader(text))
	if err == nil {
		_, _, err = instructions.Parse(tree.AST, nil)
	}
	return err
}
