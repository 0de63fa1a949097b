package proxy

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"testing"
)

func TestOutward(t *testing.T) {
	for address, want := range map[string]bool{
		"192.0.2.1": true, "10.1.2.3": true, "2001:db8::1": true,
		"127.0.0.1": false, "127.9.9.9": false, "::1": false, "::ffff:127.0.0.1": false, "0.0.0.0": false, "::": false,
		"169.254.1.1": false, "::ffff:169.254.1.1": false, "fe80::1%eth0": false, "224.0.0.1": false,
	} {
		if got := outward(netip.MustParseAddr(address)); got != want {
			t.Errorf("%s: got %t, want %t", address, got, want)
		}
	}
}

// fetch asks a server of its own for its greeting through a proxy, and returns that or the failure.
func fetch(t *testing.T, start func(http.Handler) *httptest.Server, allowed func(netip.Addr) bool) string {
	t.Helper()
	server := start(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "hello") }))
	defer server.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go serve(t.Context(), listener, allowed)
	client := server.Client()
	client.Transport.(*http.Transport).Proxy = http.ProxyURL(&url.URL{Scheme: "http", Host: listener.Addr().String()})
	resp, err := client.Get(server.URL)
	if err != nil {
		return err.Error()
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body)
	return string(body)
}

func TestCarriesWhatIsAllowedAndNoMore(t *testing.T) {
	for name, c := range map[string]struct {
		start   func(http.Handler) *httptest.Server
		refusal string
	}{
		"http":  {httptest.NewServer, "is a local address"},
		"https": {httptest.NewTLSServer, "Bad Gateway"},
	} {
		if got := fetch(t, c.start, netip.Addr.IsLoopback); got != "hello" {
			t.Errorf("%s, allowed: got %q", name, got)
		}
		if got := fetch(t, c.start, outward); !strings.Contains(got, c.refusal) {
			t.Errorf("%s, to the host's loopback: got %q, want %q", name, got, c.refusal)
		}
	}
}
