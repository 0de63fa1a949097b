package program

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/service"
	"github.com/trialbox/trialbox/internal/task"
)

const attachedKind = "attached-mcp"

// AttachedKinds returns the kinds of service that only loaders make. Trials need them, and task files may not name them.
func AttachedKinds() service.Kinds {
	return service.Kinds{attachedKind: {Summary: "An MCP server in one of the task's machines.", Attaches: true, Start: service.Starter(startAttached)}}
}

// The ways in which an [MCPServer] speaks.
const (
	Stdio          = "stdio"
	SSE            = "sse"
	StreamableHTTP = "streamable-http"
)

// An MCPServer is one that a benchmark's task brings in its own machines.
type MCPServer struct {
	Name      string            `json:"-"`
	Transport string            `json:"transport"`
	Argv      []string          `json:"argv,omitempty"` // for Stdio: a program in the agent's machine, with its arguments
	URL       string            `json:"url,omitempty"`  // for the others: at localhost, main, or a sidecar's name
	Headers   map[string]string `json:"headers,omitempty"`
}

type attachedData struct {
	MCPServer

	Sidecar string `json:"sidecar,omitempty"`
	Port    uint16 `json:"port,omitempty"`
}

// Service stores the server's data, and returns the service that offers its tools in a task with the given environment.
// A server outside that environment is refused.
func (s MCPServer) Service(ctx context.Context, blobs blob.Store, env task.Environment) (task.Service, error) {
	data := attachedData{MCPServer: s}
	if err := data.locate(env); err != nil {
		return task.Service{}, fmt.Errorf("the MCP server %q %w", s.Name, err)
	}
	digest, err := blob.PutJSON(ctx, blobs, data)
	return task.Service{Name: serviceName(s.Name), Kind: attachedKind, Data: digest}, err
}

// locate finds the machine and the port that the URL names.
func (d *attachedData) locate(env task.Environment) error {
	switch {
	case d.Transport == Stdio && (len(d.Argv) == 0 || blank(d.Argv[0])):
		return errors.New("has no command; give the program that runs it")
	case d.Transport == Stdio:
		return nil
	case d.Transport != SSE && d.Transport != StreamableHTTP:
		return fmt.Errorf("has the unknown transport %q; write %s, %s or %s", d.Transport, Stdio, SSE, StreamableHTTP)
	}
	at, err := url.Parse(d.URL)
	if err != nil || at.Hostname() == "" {
		return errors.New("has no usable URL; write one like http://localhost:8000/mcp")
	}
	host := strings.ToLower(at.Hostname())
	named := func(name string) bool { return strings.EqualFold(name, host) }
	if i := slices.IndexFunc(env.Sidecars, func(s task.Sidecar) bool { return named(s.Name) || slices.ContainsFunc(s.Aliases, named) }); i >= 0 {
		d.Sidecar = env.Sidecars[i].Name
	} else if !slices.Contains([]string{"localhost", "127.0.0.1", "0.0.0.0", "main"}, host) {
		return fmt.Errorf("is at %s, which is none of the task's machines; a server elsewhere is not supported", host)
	}
	port, err := strconv.ParseUint(cmp.Or(at.Port(), "80"), 10, 16)
	if d.Port = uint16(port); err != nil || port == 0 || at.Scheme != "http" {
		return errors.New("must speak plain HTTP at a port from 1 to 65535; write a URL like http://localhost:8000/mcp")
	}
	for name, value := range d.Headers {
		if strings.Contains(value, "${") {
			return fmt.Errorf("has a variable in its header %s, which is not supported; write the value out", name)
		}
	}
	return nil
}

const maxServiceName = 24

var notInServiceName = regexp.MustCompile(`[^a-z0-9_]+`)

// serviceName makes of any name one that tools, variables and expressions can all use.
func serviceName(name string) string {
	name = notInServiceName.ReplaceAllString(strings.ToLower(name), "_")
	if name == "" || name[0] < 'a' || name == "host" || name == "user" {
		name = strings.TrimRight("mcp_"+strings.TrimLeft(name, "_"), "_")
	}
	return name[:min(len(name), maxServiceName)]
}
