package docker

import (
	"time"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"
)

// runLabel is on each container, network and volume, and says which run made it.
const runLabel = "trialbox.run"

// staleAfter is far longer than a live run takes from making a thing to starting the container that uses it.
const staleAfter = 10 * time.Minute

func (b *Backend) labels() map[string]string { return map[string]string{runLabel: b.run} }

// sweep removes what dead runs left with a label. Containers stop with their run, on whatever machine that was,
// so a thing is stale if it is old and no container of its run is running. What fails waits for the next sweep.
func (e *engine) sweep(label string, age time.Duration) {
	ctx, cancel := lasting()
	defer cancel()
	ours := client.Filters{}.Add("label", label)
	info, err := e.Info(ctx, client.InfoOptions{})
	if err != nil {
		return
	}
	now, _ := time.Parse(time.RFC3339Nano, info.Info.SystemTime)
	containers, err := e.ContainerList(ctx, client.ContainerListOptions{All: true, Filters: ours})
	if err != nil {
		return
	}
	live := map[string]bool{"": true}
	for _, c := range containers.Items {
		if c.State == container.StateRunning || c.State == container.StatePaused {
			live[c.Labels[runLabel]] = true
		}
	}
	stale := func(labels map[string]string, created time.Time) bool {
		return !live[labels[runLabel]] && !created.IsZero() && now.Sub(created) > age
	}
	for _, c := range containers.Items {
		if stale(c.Labels, time.Unix(c.Created, 0)) {
			_, _ = e.ContainerRemove(ctx, c.ID, client.ContainerRemoveOptions{})
		}
	}
	networks, _ := e.NetworkList(ctx, client.NetworkListOptions{Filters: ours})
	for _, network := range networks.Items {
		if stale(network.Labels, network.Created) {
			_, _ = e.NetworkRemove(ctx, network.ID, client.NetworkRemoveOptions{})
		}
	}
	volumes, _ := e.VolumeList(ctx, client.VolumeListOptions{Filters: ours})
	for _, volume := range volumes.Items {
		if created, _ := time.Parse(time.RFC3339, volume.CreatedAt); stale(volume.Labels, created) {
			_, _ = e.VolumeRemove(ctx, volume.Name, client.VolumeRemoveOptions{})
		}
	}
}
