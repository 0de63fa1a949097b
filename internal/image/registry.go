package image

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/trialbox/trialbox/internal/sandbox/oci"
)

func (p *Provider) nameOf(reference name.Reference, source string) oci.Name {
	return oci.Name{Key: p.Settings.platform().String() + " " + reference.Name(), Label: short(reference), Source: source}
}

// fetch returns the digest that a reference is known to have or, the first time or again, gets its image.
func (p *Provider) fetch(ctx context.Context, reference name.Reference, again bool) (digest string, err error) {
	record := p.nameOf(reference, FromEngine)
	unlock, err := p.Store.Lock(ctx, record.Key)
	if err != nil {
		return "", err
	}
	defer unlock()
	earlier, known := p.Store.Named(record.Key)
	if known && !again {
		return earlier.Digest, nil
	}
	// What an engine saves cannot be held to a pinned digest.
	if _, pinned := reference.(name.Digest); p.Engine != nil && !pinned && (!known || earlier.Source == FromEngine) {
		if record.Digest, err = p.takeFromEngine(ctx, record.Label); err != nil {
			return "", fmt.Errorf("taking %s from the Docker engine: %w", reference, err)
		}
	}
	if record.Digest == "" {
		record.Source = Pulled
		if record.Digest, err = p.pull(ctx, reference); err != nil {
			return "", fmt.Errorf("pulling %s: %w", reference, err)
		}
	}
	return record.Digest, p.Store.SetName(record)
}

// takeFromEngine returns no digest if the engine lacks the image.
func (p *Provider) takeFromEngine(ctx context.Context, reference string) (digest string, _ error) {
	saved, err := p.Engine(ctx, reference)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer saved.Close()
	p.say("Taking %s from the Docker engine", reference)
	a, err := p.readTar(ctx, saved)
	if err != nil {
		return "", err
	}
	return only(p.storeArchive(ctx, a))
}

func (p *Provider) pull(ctx context.Context, reference name.Reference) (digest string, err error) {
	source, err := p.Settings.mirrored(reference)
	if err != nil {
		return "", err
	}
	defer func() { err = explain(err, source.Context().RegistryStr()) }()
	found, err := remote.Get(source, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain),
		remote.WithTransport(secureTransport{remote.DefaultTransport}), remote.WithUserAgent("trialbox"))
	if err != nil {
		return "", err
	}
	image, err := p.choose(found)
	if err != nil {
		return "", err
	}
	if err := p.vetPlatform(image); err != nil {
		return "", err
	}
	size, err := Size(image)
	if err != nil {
		return "", err
	}
	p.say("Pulling %s (%s) from %s", reference, humanize.Bytes(uint64(max(size, 0))), source.Context().RegistryStr())
	return p.Store.Put(ctx, image)
}

func (p *Provider) choose(found *remote.Descriptor) (v1.Image, error) {
	if !found.MediaType.IsIndex() {
		return found.Image()
	}
	index, err := found.ImageIndex()
	if err != nil {
		return nil, err
	}
	listed, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}
	fitting, err := p.forPlatform(listed.Manifests)
	if err != nil {
		return nil, err
	}
	return index.Image(fitting[0].Digest)
}

// forPlatform returns at least one of an index's entries.
func (p *Provider) forPlatform(entries []v1.Descriptor) (fitting []v1.Descriptor, err error) {
	var others []string
	for _, entry := range entries {
		switch {
		case entry.Platform == nil || entry.Platform.Satisfies(p.Settings.platform()):
			fitting = append(fitting, entry)
		case entry.Platform.OS != "unknown": // an attestation
			others = append(others, entry.Platform.String())
		}
	}
	switch {
	case fitting != nil:
		return fitting, nil
	case others == nil:
		return nil, errors.New("its index lists no image")
	}
	return nil, p.wrongPlatform(others...)
}

func (p *Provider) vetPlatform(image v1.Image) error {
	config, err := image.ConfigFile()
	if err != nil {
		return err
	}
	want := p.Settings.platform()
	if config.OS != "" && config.OS != want.OS || config.Architecture != "" && config.Architecture != want.Architecture {
		return p.wrongPlatform(config.OS + "/" + config.Architecture)
	}
	return nil
}

func (p *Provider) wrongPlatform(offered ...string) error {
	return fmt.Errorf("it is for %s, not %s; choose another image or, if this machine emulates one of those, set images.platform in trialbox.yaml",
		strings.Join(offered, ", "), p.Settings.platform())
}

// Size returns the bytes of an image's layers, as they are stored.
func Size(image v1.Image) (size int64, err error) {
	manifest, err := image.Manifest()
	if err != nil {
		return 0, err
	}
	for _, layer := range manifest.Layers {
		size += layer.Size
	}
	return size, nil
}

// explain adds the remedy to what a registry, or the way to it, said.
func explain(err error, host string) error {
	if refusal, ok := errors.AsType[*transport.Error](err); ok {
		switch refusal.StatusCode {
		case http.StatusUnauthorized, http.StatusForbidden:
			return fmt.Errorf("%s denied access, as it also may for a wrong name; check the name, or run `docker login %[1]s`", host)
		case http.StatusNotFound:
			return fmt.Errorf("%s has no such image; check the name and the tag", host)
		case http.StatusTooManyRequests:
			return fmt.Errorf("%s is limiting pulls; wait, run `docker login %[1]s`, or set images.mirror in trialbox.yaml", host)
		}
	}
	if cause, ok := errors.AsType[*net.OpError](err); ok {
		return fmt.Errorf("%s cannot be reached (%w); connect, set images.mirror in trialbox.yaml, or bring the image with `trialbox images load FILE`", host, cause.Err)
	}
	return err
}

// secureTransport refuses the plain HTTP that the library falls back on for private addresses.
type secureTransport struct{ http.RoundTripper }

func (t secureTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != "https" && !isLoopback(request.URL.Hostname()) {
		return nil, errPlainHTTP
	}
	return t.RoundTripper.RoundTrip(request)
}
