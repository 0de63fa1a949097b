package program

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/service"
	"github.com/trialbox/trialbox/internal/tool"
)

// An attached server lives in a machine of the trial's, where the agent or the end of a stage may stop it.
// The next call then opens a new session.
type attached struct {
	data  *attachedData
	at    service.Place
	tools []tool.Tool

	mu      sync.Mutex
	current *mcpServer
}

// maxWait bounds the wait for a server to start or to answer its greeting, where a task gives its commands hours.
const maxWait = 2 * time.Minute

func startAttached(ctx context.Context, data *attachedData, at service.Place) (_ service.Service, err error) {
	a := &attached{data: data, at: at}
	if a.current, err = a.connect(ctx); err != nil {
		return nil, err
	}
	for _, offered := range a.current.tools {
		a.tools = append(a.tools, tool.Tool{Tool: offered.Tool, Call: func(ctx context.Context, arguments string) (tool.Result, error) {
			return a.call(ctx, offered.Name, arguments)
		}})
	}
	return a, nil
}

func (a *attached) connect(ctx context.Context) (*mcpServer, error) {
	box := a.at.Machine(a.data.Sidecar)
	if box == nil {
		return nil, fmt.Errorf("its machine %s is not running", a.data.Sidecar)
	}
	s := &mcpServer{machine: &machine{at: a.at, box: box, timeout: time.Duration(a.at.Limits().CommandTime)}, data: &mcpData{}}
	ctx, cancel := context.WithTimeoutCause(ctx, maxWait, fmt.Errorf("the server was not ready within %s", maxWait))
	defer cancel()
	transport, err := a.reach(ctx, s)
	var listed []*mcp.Tool
	if err == nil {
		listed, err = s.open(ctx, transport)
	}
	if err != nil {
		err = s.server.failedStart(err)
	} else {
		err = s.offer(listed)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	go func() {
		_ = s.session.Wait() // however it ended, it is of no more use
		s.server.kill()
	}()
	return s, nil
}

func (a *attached) reach(ctx context.Context, s *mcpServer) (mcp.Transport, error) {
	if a.data.Transport == Stdio {
		return s.overStdio(ctx, sandbox.Command{Argv: a.data.Argv}), nil
	}
	s.watch()
	by := addressed{s.transport(a.data.Port), a.data}
	transport := streamable(a.data.URL, by)
	if a.data.Transport == SSE {
		transport = lasting{&mcp.SSEClientTransport{Endpoint: a.data.URL, HTTPClient: &http.Client{Transport: by}, MaxEventSize: maxPrinted}, s.server.life}
	}
	return transport, s.awaitPort(ctx, a.data.Port)
}

func (a *attached) call(ctx context.Context, name, arguments string) (tool.Result, error) {
	s, err := a.live(ctx)
	if err != nil {
		return tool.Failure("the server of %s has stopped: %v", a.at.Name, err), context.Cause(ctx)
	}
	for _, offered := range s.tools {
		if offered.Name == name {
			return offered.Call(ctx, arguments)
		}
	}
	return tool.Failure("the server of %s no longer has this tool", a.at.Name), nil
}

// live returns the session, or a new one if that has ended.
func (a *attached) live(ctx context.Context) (*mcpServer, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.current.server.life.Err() != nil {
		next, err := a.connect(ctx)
		if err != nil {
			return nil, err
		}
		a.current.Close()
		a.current = next
	}
	return a.current, nil
}

func (a *attached) Tools() []tool.Tool { return a.tools }

// State is empty: what the server keeps is in its machine, for checks to read there.
func (a *attached) State(context.Context) (any, error) { return struct{}{}, nil }

func (a *attached) Close() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.current.Close()
}

// A lasting transport keeps its stream for life, and not just for as long as it may take to connect.
type lasting struct {
	mcp.Transport

	life context.Context
}

func (l lasting) Connect(context.Context) (mcp.Connection, error) { return l.Transport.Connect(l.life) }

// addressed adds a server's headers to requests. It names localhost, since they arrive by the loopback,
// where servers that guard against DNS rebinding refuse any other name.
type addressed struct {
	next http.RoundTripper
	to   *attachedData
}

func (a addressed) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Host = fmt.Sprint("localhost:", a.to.Port)
	for name, value := range a.to.Headers {
		r.Header.Set(name, value)
	}
	return a.next.RoundTrip(r)
}
