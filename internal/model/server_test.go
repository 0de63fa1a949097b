package model_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/model/anthropic"
	"github.com/trialbox/trialbox/internal/model/chat"
	"github.com/trialbox/trialbox/internal/model/gemini"
	"github.com/trialbox/trialbox/internal/model/modeltest"
	"github.com/trialbox/trialbox/internal/model/responses"
)

type (
	providers = map[string]model.Provider
	env       = map[string]string
)

var (
	dialects = map[string]model.Dialect{
		chat.Name: chat.Dialect{}, responses.Name: responses.Dialect{}, anthropic.Name: anthropic.Dialect{}, gemini.Name: gemini.Dialect{},
	}
	hello = model.Request{Turns: []model.Turn{{User: "hello"}}}
)

func newCatalog(p providers, e env) *model.Catalog {
	return model.NewCatalog(p, dialects, func(name string) string { return e[name] })
}

func client(t testing.TB, catalog *model.Catalog, name string) *model.Client {
	t.Helper()
	c, err := catalog.Client(name)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// A pipeServer is an HTTP server in memory, so that it works on synctest's clock and no name is looked up.
type pipeServer struct {
	conns  chan net.Conn
	closed chan struct{}
	dials  atomic.Int32
}

func (s *pipeServer) Addr() net.Addr { return &net.TCPAddr{} }
func (s *pipeServer) Close() error   { close(s.closed); return nil }
func (s *pipeServer) Accept() (net.Conn, error) {
	select {
	case conn := <-s.conns:
		return conn, nil
	case <-s.closed:
		return nil, net.ErrClosed
	}
}

// serve sends all of a catalog's requests to handler, whatever their address.
func serve(t *testing.T, catalog *model.Catalog, handler http.Handler) *pipeServer {
	s := &pipeServer{conns: make(chan net.Conn), closed: make(chan struct{})}
	server := &http.Server{Handler: handler}
	go func() { _ = server.Serve(s) }()
	t.Cleanup(func() { synctest.Wait(); server.Close() })
	catalog.SetDial(func(context.Context, string, string) (net.Conn, error) {
		s.dials.Add(1)
		ours, theirs := net.Pipe()
		s.conns <- theirs
		return ours, nil
	})
	return s
}

// connect returns the model p/m, of a provider that handler stands in for.
func connect(t *testing.T, p model.Provider, handler http.Handler) *model.Client {
	p.BaseURL = "http://models.test"
	catalog := newCatalog(providers{"p": p}, nil)
	serve(t, catalog, handler)
	return client(t, catalog, "p/m")
}

// inTurn gives the replies one after another, and then the last for ever.
func inTurn(replies ...modeltest.Reply) http.Handler {
	var n atomic.Int32
	return modeltest.Handler(func(modeltest.Request) modeltest.Reply {
		return replies[min(int(n.Add(1)), len(replies))-1]
	})
}

// bubble runs a subtest on synctest's clock.
func bubble(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func eachAPI(t *testing.T, test func(t *testing.T, api string)) {
	for api := range dialects {
		bubble(t, api, func(t *testing.T) { test(t, api) })
	}
}

func wantProblem(t *testing.T, err error, problem model.Problem, phrases ...string) {
	t.Helper()
	if e, ok := errors.AsType[*model.Error](err); !ok || e.Problem != problem {
		t.Fatalf("error is %v, want problem %q", err, problem)
	}
	wantError(t, err, phrases...)
}

func wantError(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("error is %v, want it to hold %q", err, phrase)
		}
	}
}
