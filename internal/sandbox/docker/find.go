package docker

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"

	"github.com/docker/cli/cli/config"
	"github.com/docker/cli/cli/connhelper"
	"github.com/docker/go-connections/tlsconfig"
	"github.com/moby/moby/client"
)

// An endpoint is where an engine may be.
type endpoint struct {
	host     string
	certs    string // the folder of ca.pem, cert.pem and key.pem; empty for no TLS
	insecure bool
}

// find returns the one endpoint that the user has chosen, or else the usual sockets that exist. It connects to none.
func find(getenv func(string) string) ([]endpoint, error) {
	home := cmp.Or(getenv("HOME"), getenv("USERPROFILE"))
	dir := cmp.Or(getenv("DOCKER_CONFIG"), filepath.Join(home, ".docker"))
	if host := getenv("DOCKER_HOST"); host != "" {
		verify := getenv("DOCKER_TLS_VERIFY") != ""
		if !verify && getenv("DOCKER_TLS") == "" {
			return []endpoint{{host: host}}, nil
		}
		return []endpoint{{host, cmp.Or(getenv("DOCKER_CERT_PATH"), dir), !verify}}, nil
	}
	settings, err := config.Load(dir)
	if err != nil {
		return nil, err
	}
	if name := cmp.Or(getenv("DOCKER_CONTEXT"), settings.CurrentContext, "default"); name != "default" {
		chosen, err := readContext(filepath.Join(dir, "contexts"), name)
		if err != nil {
			return nil, fmt.Errorf("read the Docker context %q: %w; choose another with `docker context use`", name, err)
		}
		return []endpoint{chosen}, nil
	}
	return usualSockets(home, getenv), nil
}

func readContext(dir, name string) (endpoint, error) {
	id := fmt.Sprintf("%x", sha256.Sum256([]byte(name)))
	text, err := os.ReadFile(filepath.Join(dir, "meta", id, "meta.json"))
	if err != nil {
		return endpoint{}, err
	}
	var meta struct {
		Endpoints map[string]struct {
			Host          string
			SkipTLSVerify bool
		}
	}
	err = json.Unmarshal(text, &meta)
	chosen := endpoint{host: meta.Endpoints["docker"].Host, insecure: meta.Endpoints["docker"].SkipTLSVerify}
	if chosen.certs = existing(filepath.Join(dir, "tls", id, "docker")); chosen.insecure {
		chosen.certs = cmp.Or(chosen.certs, dir)
	}
	return chosen, err
}

func usualSockets(home string, getenv func(string) string) (found []endpoint) {
	if runtime.GOOS == "windows" {
		return []endpoint{{host: client.DefaultDockerHost}, {host: "npipe:////./pipe/podman-machine-default"}}
	}
	for _, socket := range [][2]string{
		{"/var/run", "docker.sock"},
		{getenv("XDG_RUNTIME_DIR"), "docker.sock"},
		{home, ".docker/run/docker.sock"},
		{home, ".docker/desktop/docker.sock"},
		{home, ".colima/default/docker.sock"},
		{home, ".config/colima/default/docker.sock"},
		{getenv("XDG_RUNTIME_DIR"), "podman/podman.sock"},
		{"/run", "podman/podman.sock"},
		{getenv("TMPDIR"), "podman/podman-machine-default-api.sock"},
		{home, ".local/share/containers/podman/machine/podman.sock"},
	} {
		if name := filepath.Join(socket[0], socket[1]); socket[0] != "" && existing(name) != "" {
			found = append(found, endpoint{host: "unix://" + name})
		}
	}
	return found
}

// existing returns name, or nothing if there is no such file.
func existing(name string) string {
	if _, err := os.Stat(name); err != nil {
		return ""
	}
	return name
}

func (e endpoint) client() (*client.Client, error) {
	ssh, err := connhelper.GetConnectionHelper(e.host)
	switch {
	case err != nil:
		return nil, err
	case ssh != nil:
		return client.New(client.WithHost(ssh.Host), client.WithDialContext(ssh.Dialer))
	case e.certs == "":
		return client.New(client.WithHost(e.host))
	}
	secure, err := tlsconfig.Client(tlsconfig.Options{
		CAFile:             existing(filepath.Join(e.certs, "ca.pem")),
		CertFile:           existing(filepath.Join(e.certs, "cert.pem")),
		KeyFile:            existing(filepath.Join(e.certs, "key.pem")),
		InsecureSkipVerify: e.insecure,
		ExclusiveRootPools: true,
	})
	if err != nil {
		return nil, err
	}
	return client.New(client.WithHTTPClient(&http.Client{Transport: &http.Transport{TLSClientConfig: secure}}), client.WithHost(e.host))
}
