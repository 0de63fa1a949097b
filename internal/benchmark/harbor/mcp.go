package harbor

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/service/program"
	"github.com/trialbox/trialbox/internal/task"
)

// mcpServers returns the services that offer the tools of a task's servers.
func (f *folder) mcpServers(ctx context.Context, tables []mcpTable, env task.Environment) []task.Service {
	var services []task.Service
	for i, table := range tables {
		server, ok := f.mcpServer(key("environment.mcp_servers").at(i+1), table)
		if !ok || len(f.needs) > 0 {
			continue
		}
		service, err := server.Service(ctx, f.Blobs, env)
		if err != nil {
			f.need("an MCP server that cannot be offered (%v)", err)
			continue
		}
		// As in Harbor, the last of a name stands.
		services = append(slices.DeleteFunc(services, func(s task.Service) bool { return s.Name == service.Name }), service)
	}
	slices.SortFunc(services, func(a, b task.Service) int { return strings.Compare(a.Name, b.Name) })
	return services
}

func (f *folder) mcpServer(at key, table mcpTable) (server program.MCPServer, ok bool) {
	server = program.MCPServer{Name: table.Name, Transport: cmp.Or(table.Transport, program.SSE), URL: table.URL, Headers: table.Headers}
	if server.Transport == "http" {
		server.Transport = program.StreamableHTTP
	}
	if server.Transport == program.Stdio {
		server.Argv, server.URL = append([]string{table.Command}, table.Args...), ""
	}
	for _, value := range table.Headers {
		if strings.Contains(value, "${") {
			f.need("a variable in the headers of the MCP server %s", table.Name)
		}
	}
	switch {
	case table.Name == "":
		f.refuseKey(at, "there is no name; add one")
	case !slices.Contains([]string{program.SSE, program.StreamableHTTP, program.Stdio}, server.Transport):
		f.refuseKey(at.at("transport"), "%q is not a transport; use sse, streamable-http or stdio", table.Transport)
	case server.Transport == program.Stdio && table.Command == "":
		f.refuseKey(at, "there is no command; add one")
	case server.Transport != program.Stdio && table.URL == "":
		f.refuseKey(at, "there is no url; add one")
	default:
		return server, true
	}
	return server, false
}
