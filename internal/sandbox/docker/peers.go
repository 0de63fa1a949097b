package docker

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"sync"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/mount"
	"github.com/moby/moby/api/types/network"
	"github.com/moby/moby/client"

	"github.com/trialbox/trialbox/internal/sandbox"
)

// A group is the network and the volumes of some peers.
type group struct {
	mu      sync.Mutex
	members int
	network bool // it has been made
	volumes []string
}

// join plans a container's place among its peers, making what the group lacks.
func (b *Backend) join(e *engine, p *plan, peers sandbox.Peers) error {
	name := "trialbox-" + b.run + "-" + peers.Group
	entry, _ := b.groups.LoadOrStore(name, &group{})
	g := entry.(*group)
	p.leave = func() error { return g.leave(e, name) }
	p.HostConfig.NetworkMode = container.NetworkMode(name)
	p.HostConfig.ExtraHosts = nil // the host name is to have the address at which peers reach it
	if !e.podman {                // older Dockers pass unknown names to the host's resolver, even from an internal network
		p.HostConfig.DNS = []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1})}
	}
	p.NetworkingConfig = &network.NetworkingConfig{EndpointsConfig: map[string]*network.EndpointSettings{name: {Aliases: peers.Names}}}
	var volumes []string
	for _, volume := range peers.Volumes {
		source := name + "-" + volume.Name
		volumes, p.volumes = append(volumes, source), append(p.volumes, volume.Target)
		p.addVolume(mount.Mount{Source: source, Target: volume.Target, ReadOnly: volume.ReadOnly})
	}
	if err := g.enter(e, name, volumes, b.labels()); err != nil {
		return errors.Join(err, p.leave())
	}
	return nil
}

// enter counts a member, who must leave even if it fails.
func (g *group) enter(e *engine, name string, volumes []string, labels map[string]string) error {
	ctx, cancel := lasting()
	defer cancel()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.members++
	if !g.network {
		options := client.NetworkCreateOptions{Driver: "bridge", Internal: true, Labels: labels}
		if !e.podman { // or the bridge would have an address, at which the engine's host answers
			options.Options = map[string]string{"com.docker.network.bridge.inhibit_ipv4": "true"}
		}
		if _, err := e.NetworkCreate(ctx, name, options); err != nil {
			return err
		}
		g.network = true
	}
	for _, volume := range volumes {
		if !slices.Contains(g.volumes, volume) {
			if _, err := e.VolumeCreate(ctx, client.VolumeCreateOptions{Name: volume, Labels: labels}); err != nil {
				return err
			}
			g.volumes = append(g.volumes, volume)
		}
	}
	return nil
}

func (g *group) leave(e *engine, name string) (err error) {
	ctx, cancel := lasting()
	defer cancel()
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.members--; g.members > 0 {
		return nil
	}
	if g.network {
		if _, err = e.NetworkRemove(ctx, name, client.NetworkRemoveOptions{}); errdefs.IsNotFound(err) {
			err = nil
		}
	}
	err = errors.Join(err, e.removeVolumes(g.volumes))
	g.network, g.volumes = false, nil
	return err
}

func (e *engine) removeVolumes(names []string) (failures error) {
	ctx, cancel := lasting()
	defer cancel()
	for _, name := range names {
		if _, err := e.VolumeRemove(ctx, name, client.VolumeRemoveOptions{}); err != nil && !errdefs.IsNotFound(err) {
			failures = errors.Join(failures, fmt.Errorf("remove the volume %s: %w", name, err))
		}
	}
	return failures
}
