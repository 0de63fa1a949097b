// Package image gives a task's environment its image: pulled, loaded or built, once however many trials wait for it.
package image

import (
	"context"
	"errors"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/trialbox/trialbox/internal/task"
)

// An Image is ready for a sandbox to start on.
type Image struct {
	Digest  string // for sandbox.Spec
	Config  v1.Config
	StandIn []string // a sentence for each image that the user's settings replaced in making it
}

// A Provider is safe for concurrent use.
type Provider struct{}

// Get returns the image of an environment whose image is neither the host's nor none. After the first time it does no I/O.
func (p *Provider) Get(context.Context, task.Environment) (Image, error) {
	return Image{}, errors.ErrUnsupported
}
