package program

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/trialbox/trialbox/internal/sandbox"
)

// connect starts the server, opens a session, and lists its tools.
func (s *mcpServer) connect(ctx context.Context) ([]*mcp.Tool, error) {
	transport, err := s.start(ctx)
	if err != nil {
		return nil, err
	}
	return s.open(ctx, transport)
}

// open opens a session, and lists the server's tools.
func (s *mcpServer) open(ctx context.Context, transport mcp.Transport) (_ []*mcp.Tool, err error) {
	client := mcp.NewClient(&mcp.Implementation{Name: "trialbox", Version: "1"}, nil)
	s.session, err = ask(ctx, s.machine, func(ctx context.Context) (*mcp.ClientSession, error) { return client.Connect(ctx, transport, nil) })
	if err != nil {
		return nil, fmt.Errorf("opening an MCP session: %w", err)
	}
	return ask(ctx, s.machine, func(ctx context.Context) (listed []*mcp.Tool, _ error) {
		for described, err := range s.session.Tools(ctx, nil) {
			if err != nil {
				return nil, fmt.Errorf("listing its tools: %w", err)
			}
			listed = append(listed, described)
		}
		return listed, nil
	})
}

func (s *mcpServer) start(ctx context.Context) (mcp.Transport, error) {
	cmd, port := s.command(s.data.Command), s.data.Port
	if port != 0 {
		s.serve(ctx, cmd)
		return streamable(fmt.Sprintf("http://127.0.0.1:%d%s", port, s.data.Path), s.transport(port)), s.awaitPort(ctx, port)
	}
	return s.overStdio(ctx, cmd), nil
}

func streamable(url string, by http.RoundTripper) mcp.Transport {
	return &mcp.StreamableClientTransport{
		Endpoint: url, HTTPClient: &http.Client{Transport: by},
		MaxRetries: -1, DisableStandaloneSSE: true, MaxEventSize: maxPrinted,
	}
}

// overStdio starts a server that speaks over its standard input and output.
func (s *mcpServer) overStdio(ctx context.Context, cmd sandbox.Command) mcp.Transport {
	stdin, requests := io.Pipe()
	printed, stdout := io.Pipe()
	cmd.Stdin, cmd.Stdout = stdin, stdout
	s.serve(ctx, cmd)
	context.AfterFunc(s.server.life, func() {
		stdin.Close()
		stdout.Close()
	})
	return &mcp.IOTransport{Reader: messagesIn(printed, s.server), Writer: requests, MaxLineLength: -1}
}

// messagesIn passes on the lines that are JSON-RPC, and logs the rest: one stray print would end the session.
func messagesIn(printed io.ReadCloser, log io.Writer) io.ReadCloser {
	messages, pass := io.Pipe()
	go func() {
		defer printed.Close()
		lines := bufio.NewScanner(printed)
		for lines.Buffer(nil, maxPrinted); lines.Scan(); {
			to := log
			if isObject(lines.Text()) && gjson.GetBytes(lines.Bytes(), "jsonrpc").Exists() {
				to = pass
			}
			fmt.Fprintf(to, "%s\n", lines.Bytes())
		}
		pass.CloseWithError(lines.Err())
	}()
	return messages
}

// ask waits for the server's answer for the machine's time at most. The request may go on, since
// one that is being written to a server that has stopped reading heeds no context.
func ask[T any](ctx context.Context, m *machine, request func(context.Context) (T, error)) (none T, _ error) {
	ctx, cancel := context.WithTimeoutCause(ctx, m.timeout, fmt.Errorf("the server did not answer within %s", m.timeout))
	defer cancel()
	var answer T
	done := make(chan error, 1)
	go func() {
		var err error
		answer, err = request(ctx)
		done <- err
	}()
	select {
	case err := <-done:
		if ctx.Err() == nil {
			return answer, err
		}
	case <-ctx.Done():
	}
	return none, context.Cause(ctx)
}
