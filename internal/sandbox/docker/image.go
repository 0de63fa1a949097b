package docker

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/containerd/errdefs"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/moby/moby/client"

	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/sandbox/docker/link"
)

// load gives the engine a stored image's files with the helper on top, unless it has them, and returns their name.
func (b *Backend) load(ctx context.Context, e *engine, digest string) (_ string, err error) {
	if digest == sandbox.HostImage {
		if b.options.HostImage == nil {
			return "", errors.New("no image is given for `image: host`")
		}
		if digest, err = b.options.HostImage(ctx); err != nil {
			return "", fmt.Errorf("on Docker, `image: host` is %s: %w", HostReference, err)
		}
	}
	if b.options.Images == nil {
		return "", fmt.Errorf("no store holds the image %s", digest)
	}
	image, err := b.options.Images.Get(digest)
	if err != nil {
		return "", err
	}
	helper, err := b.helpers.get(ctx, e.Arch, func() ([]byte, error) { return b.helper(ctx, e.Arch) })
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256(slices.Concat([]byte(digest), helper))
	reference := fmt.Sprintf("localhost/trialbox:%x", sum[:16])
	unlock, err := b.options.Images.Lock(ctx, e.Host+" "+reference)
	if err != nil {
		return "", err
	}
	defer unlock()
	if _, err := e.ImageInspect(ctx, reference); !errdefs.IsNotFound(err) {
		return reference, err
	}
	b.options.Say(fmt.Sprintf("loading the image %.19s into %s", digest, e.Engine))
	if image, err = withHelper(image, helper); err == nil {
		err = e.send(ctx, reference, image)
	}
	if err != nil {
		return "", fmt.Errorf("load the image %s into %s: %w", digest, e.Engine, err)
	}
	return reference, nil
}

// withHelper adds the helper's layer, and drops the configuration, whose volumes and health check the engine would act on.
func withHelper(image v1.Image, helper []byte) (v1.Image, error) {
	var layer bytes.Buffer
	archive := tar.NewWriter(&layer)
	_ = archive.WriteHeader(&tar.Header{Name: link.Program[1:], Mode: 0o500, Size: int64(len(helper))})
	_, _ = archive.Write(helper)
	if err := archive.Close(); err != nil {
		return nil, err
	}
	image, err := mutate.AppendLayers(image, static.NewLayer(layer.Bytes(), types.DockerUncompressedLayer))
	if err != nil {
		return nil, err
	}
	config, err := image.ConfigFile()
	if err != nil {
		return nil, err
	}
	return mutate.ConfigFile(image, &v1.ConfigFile{
		OS: "linux", Architecture: config.Architecture, Variant: config.Variant, RootFS: config.RootFS, Created: config.Created,
	})
}

func (e *engine) send(ctx context.Context, reference string, image v1.Image) error {
	tag, err := name.NewTag(reference)
	if err != nil {
		return err
	}
	archive, writer := io.Pipe()
	defer archive.Close()
	go func() { writer.CloseWithError(tarball.Write(tag, image, writer)) }()
	answer, err := e.ImageLoad(ctx, archive, client.ImageLoadWithQuiet(true))
	if err != nil {
		return err
	}
	defer answer.Close()
	for lines := json.NewDecoder(answer); lines.More(); {
		var line struct{ Error string }
		if err := lines.Decode(&line); err != nil {
			return err
		} else if line.Error != "" {
			return errors.New(line.Error)
		}
	}
	return nil
}

// Image takes an image that the engine has, by way of a temporary file that release removes.
// If it has none of that name, the error matches [fs.ErrNotExist].
func (b *Backend) Image(ctx context.Context, reference string) (image v1.Image, release func(), err error) {
	e, err := b.engine(ctx)
	if err != nil {
		return nil, nil, err
	}
	found, err := e.ImageInspect(ctx, reference)
	if errdefs.IsNotFound(err) {
		return nil, nil, fmt.Errorf("%s has no image %s: %w", e.Engine, reference, fs.ErrNotExist)
	} else if err != nil {
		return nil, nil, err
	}
	saved, err := e.ImageSave(ctx, []string{found.ID}) // a bare name would be saved with all of its tags
	if err != nil {
		return nil, nil, err
	}
	defer saved.Close()
	file, err := os.CreateTemp("", "trialbox-image-")
	if err != nil {
		return nil, nil, err
	}
	release = func() { _ = os.Remove(file.Name()) }
	_, err = io.Copy(file, saved)
	if err = errors.Join(err, file.Close()); err == nil {
		image, err = tarball.ImageFromPath(file.Name(), nil)
	}
	if err != nil {
		release()
		return nil, nil, fmt.Errorf("take the image %s from %s: %w", reference, e.Engine, err)
	}
	return image, release, nil
}
