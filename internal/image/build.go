package image

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/trialbox/trialbox/internal/image/dockerfile"
	"github.com/trialbox/trialbox/internal/sandbox/oci"
	"github.com/trialbox/trialbox/internal/task"
)

// A buildKey is the same for builds that differ in nothing but their time limit.
type buildKey string

func (p *Provider) build(ctx context.Context, label string, spec task.Build) (Image, error) {
	key, err := keyOf(spec)
	if err != nil {
		return Image{}, err
	}
	return p.images.do(ctx, buildKey(key), func(ctx context.Context) (Image, error) {
		image, err := p.findOrBuild(ctx, oci.Name{Key: key, Label: label, Source: Built}, spec)
		if err != nil {
			return Image{}, fmt.Errorf("building %s: %w", label, err)
		}
		return image, nil
	})
}

func (p *Provider) findOrBuild(ctx context.Context, name oci.Name, spec task.Build) (Image, error) {
	if err := p.hold(ctx); err != nil {
		return Image{}, err
	}
	unlock, err := p.Store.Lock(ctx, name.Key)
	if err != nil {
		return Image{}, err
	}
	defer unlock()
	if earlier, ok := p.Store.Named(name.Key); ok {
		if standIn, current := p.recheck(ctx, earlier.Bases); current {
			return p.stored(earlier.Digest, standIn)
		}
	}

	p.say("Building %s", name.Label)
	start := time.Now()
	var mu sync.Mutex
	var standIn []string
	name.Bases = map[string]string{}
	builder := dockerfile.Builder{Store: p.Store, Sandboxes: p.Sandboxes, Blobs: p.Blobs}
	builder.Base = func(ctx context.Context, reference string) (string, error) {
		base, err := p.named(ctx, reference)
		if err != nil {
			return "", err
		}
		mu.Lock()
		defer mu.Unlock()
		name.Bases[reference], standIn = base.Digest, append(standIn, base.StandIn...)
		return base.Digest, nil
	}
	if name.Digest, err = builder.Build(ctx, spec); err != nil {
		return Image{}, err
	}
	if err := p.Store.SetName(name); err != nil {
		return Image{}, err
	}
	p.say("Built %s in %s", name.Label, time.Since(start).Round(100*time.Millisecond))
	return p.stored(name.Digest, standIn)
}

// recheck reports whether the references still stand for the images that a build used, and which of them are substitutes.
func (p *Provider) recheck(ctx context.Context, bases map[string]string) (standIn []string, current bool) {
	for _, reference := range slices.Sorted(maps.Keys(bases)) {
		base, err := p.named(ctx, reference)
		if err != nil || base.Digest != bases[reference] {
			return nil, false
		}
		standIn = append(standIn, base.StandIn...)
	}
	return standIn, true
}
