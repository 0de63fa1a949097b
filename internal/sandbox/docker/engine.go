package docker

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/moby/moby/api/types/system"
	"github.com/moby/moby/client"

	"github.com/trialbox/trialbox/internal/sandbox"
)

// Capabilities describe an engine.
type Capabilities struct {
	Engine   string // such as Docker 20.10.24
	Host     string // its address
	Arch     string // its processor, as Go names it
	Enforced []sandbox.Resource

	cpus         int
	swap, podman bool
}

func (c Capabilities) String() string {
	return fmt.Sprintf("%s (linux/%s) at %s", c.Engine, c.Arch, c.Host)
}

// An engine is one that has answered.
type engine struct {
	*client.Client
	Capabilities
	swept sync.Once
}

// connect returns the engine at host or, with none given, the first that answers.
func connect(ctx context.Context, host string) (e *engine, err error) {
	endpoints := []endpoint{{host: host}}
	if host == "" {
		if endpoints, err = find(os.Getenv); err != nil {
			return nil, err
		}
	}
	if len(endpoints) == 0 {
		return nil, errors.New("found no Docker engine; start Docker, Colima or Podman, or set DOCKER_HOST")
	}
	var failures []error
	for _, at := range endpoints {
		if e, err = at.greet(ctx); err == nil {
			return e, nil
		}
		failures = append(failures, fmt.Errorf("cannot use the Docker engine at %s: %w", at.host, err))
	}
	return nil, errors.Join(failures...)
}

func (e endpoint) greet(ctx context.Context) (*engine, error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	api, err := e.client()
	if err != nil {
		return nil, err
	}
	capabilities, err := examine(ctx, api)
	if err != nil {
		_ = api.Close()
		return nil, err
	}
	capabilities.Host = e.host
	return &engine{Client: api, Capabilities: capabilities}, nil
}

func examine(ctx context.Context, api *client.Client) (Capabilities, error) {
	version, err := api.ServerVersion(ctx, client.ServerVersionOptions{})
	switch {
	case err != nil && strings.Contains(err.Error(), "permission denied"):
		return Capabilities{}, errors.New("permission denied; join the group that owns its socket, or use a rootless engine")
	case err != nil:
		return Capabilities{}, fmt.Errorf("%w; start it, or set DOCKER_HOST to another", err)
	case version.Os != "linux":
		return Capabilities{}, fmt.Errorf("it runs %s containers; switch it to Linux containers", version.Os)
	}
	answer, err := api.Info(ctx, client.InfoOptions{})
	if err != nil {
		return Capabilities{}, err
	}
	info := answer.Info
	c := Capabilities{
		Engine: "Docker " + version.Version, Arch: version.Arch,
		cpus: info.NCPU, swap: info.SwapLimit,
	}
	if slices.ContainsFunc(version.Components, func(c system.ComponentVersion) bool { return strings.HasPrefix(c.Name, "Podman") }) {
		c.Engine, c.podman = "Podman "+version.Version, true
	}
	rootless := slices.Contains(info.SecurityOptions, "name=rootless")
	for resource, can := range map[sandbox.Resource]bool{
		sandbox.CPUs: info.CPUCfsQuota, sandbox.Memory: info.MemoryLimit, sandbox.Processes: info.PidsLimit,
	} {
		if can && (!rootless || info.CgroupVersion == "2" && info.CgroupDriver == "systemd") {
			c.Enforced = append(c.Enforced, resource)
		}
	}
	slices.Sort(c.Enforced)
	return c, nil
}
