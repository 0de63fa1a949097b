package ocitest

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// A Registry serves images on loopback, over plain HTTP, until its test ends.
type Registry struct {
	Host     string       // with its port
	Requests atomic.Int64 // how many it has answered
}

// NewRegistry starts an empty registry.
func NewRegistry(tb testing.TB) *Registry {
	tb.Helper()
	r := &Registry{}
	handler := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.Requests.Add(1)
		handler.ServeHTTP(w, request)
	}))
	tb.Cleanup(server.Close)
	r.Host = server.Listener.Addr().String()
	return r
}

// Serve offers an image or an index under a name such as library/debian:12, and returns its whole reference.
func (r *Registry) Serve(tb testing.TB, repositoryAndTag string, image remote.Taggable) string {
	tb.Helper()
	reference, err := name.ParseReference(r.Host + "/" + repositoryAndTag)
	must(tb, err)
	must(tb, remote.Push(reference, image, remote.WithContext(tb.Context())))
	return reference.String()
}
