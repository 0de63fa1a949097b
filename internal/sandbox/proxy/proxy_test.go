package proxy

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// A rig is a proxy whose whole network is two servers of the test's: port 443 of any address speaks TLS, and the rest HTTP.
type rig struct {
	*Proxy

	t       *testing.T
	address string

	mu  sync.Mutex
	log []string
}

func newRig(t *testing.T, entries string) *rig {
	greet := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "hello ", r.Host, r.RequestURI) })
	bare, secure := httptest.NewServer(greet), httptest.NewUnstartedServer(greet)
	secure.Config.ErrorLog = quiet()
	secure.StartTLS()
	t.Cleanup(bare.Close)
	t.Cleanup(secure.Close)
	r := &rig{t: t}
	r.Proxy = New(func(c Connection) { r.note("%s:%d refused=%t", c.Host, c.Port, c.Refused) })
	r.upstream = http.ProxyURL(nil)
	r.isOwn = func(address netip.Addr) bool { return address.String() == "192.0.2.99" }
	r.lookup = func(_ context.Context, _, name string) ([]netip.Addr, error) {
		r.note("lookup %s", name)
		known := map[string]string{"a.test": "192.0.2.1", "loop.test": "::ffff:127.0.0.1", "link.test": "169.254.1.1", "own.test": "192.0.2.99"}
		if known[name] == "" {
			return nil, errors.New("no such host")
		}
		return []netip.Addr{netip.MustParseAddr(known[name])}, nil
	}
	r.dial = func(_ context.Context, _, address string) (net.Conn, error) {
		if r.note("dial %s", address); strings.HasSuffix(address, ":443") {
			return net.Dial("tcp", secure.Listener.Addr().String())
		}
		return net.Dial("tcp", bare.Listener.Addr().String())
	}
	r.Enforce(policyOf(t, entries))
	return r
}

func (r *rig) note(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.log = append(r.log, fmt.Sprintf(format, args...))
}

func (r *rig) wantLog(want ...string) {
	r.t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if diff := cmp.Diff(want, r.log); diff != "" {
		r.t.Errorf("log (-want +got):\n%s", diff)
	}
}

func (r *rig) start() *rig {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		r.t.Fatal(err)
	}
	r.address = listener.Addr().String()
	go r.Serve(r.t.Context(), listener)
	return r
}

// get returns a page or the failure. With no serverName, TLS asks for the URL's host.
func (r *rig) get(address, serverName string) string {
	client := http.Client{Transport: &http.Transport{
		Proxy: http.ProxyURL(&url.URL{Scheme: "http", Host: r.address}), DisableKeepAlives: true,
		TLSClientConfig: &tls.Config{InsecureSkipVerify: true, ServerName: serverName},
	}}
	resp, err := client.Get(address)
	if err != nil {
		return err.Error()
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body)
	return string(body)
}

func TestCarriesWhatIsAllowedAndNoMore(t *testing.T) {
	const unlisted, local = "not among the hosts", "is a local address"
	for _, c := range []struct{ policy, host, want string }{
		{"", "a.test", "allows no network"},
		{"a.test", "a.test", "hello a.test/p?q=1;2"},
		{"a.test:8080", "a.test", unlisted},
		{"a.test", "192.0.2.1", unlisted},
		{"192.0.2.0/24", "192.0.2.1", "hello"},
		{"open", "a.test", "hello"},
		{"open", "10.0.0.1", "hello"},
		{"open", "gone.test", "no such host"},
		{"open", "127.0.0.1", local},
		{"open", "0.0.0.0", local},
		{"open", HostAlias, local},
		{"open", "link.test", local},
		{"open", "own.test", local},
		{"*.test", "loop.test", local},
		{"0.0.0.0/0", "169.254.1.1", local},
		{"192.0.2.0/24", "192.0.2.99", local},
		{"open localhost:8080", HostAlias, local},
		{"open localhost", "link.test", local},
		{"localhost", HostAlias, "hello " + HostAlias},
		{"::1", HostAlias, "hello"},
		{"loop.test 127.0.0.0/8", "loop.test", "hello"},
		{"open 192.0.2.99", "own.test", "hello"},
		{"169.254.1.1", "169.254.1.1", "hello"},
	} {
		r := newRig(t, c.policy).start()
		for _, scheme := range []string{"http", "https"} {
			if got := r.get(scheme+"://"+c.host+"/p?q=1;2", ""); !strings.Contains(got, c.want) {
				t.Errorf("%s://%s under %q: got %q, want %q", scheme, c.host, c.policy, got, c.want)
			}
		}
	}
}

func TestWhatIsRefusedLeavesNoTrace(t *testing.T) {
	r := newRig(t, "a.test link.test").start()
	r.get("http://secret.test", "")
	r.get("https://link.test", "")
	r.get("https://a.test", "")
	r.wantLog("secret.test:80 refused=true", "lookup link.test", "link.test:443 refused=true", "lookup a.test", "dial 192.0.2.1:443", "a.test:443 refused=false")
}

func TestAnotherNameInTheGreeting(t *testing.T) {
	r := newRig(t, "a.test").start()
	if got := r.get("https://a.test", "b.test"); strings.Contains(got, "hello") {
		t.Errorf("got %q", got)
	}
	r.wantLog("lookup a.test", "dial 192.0.2.1:443", "a.test:443 refused=false", "a.test:443 refused=true")
}

func TestANewPolicyCutsWhatItForbids(t *testing.T) {
	r := newRig(t, "open").start()
	conn, err := net.Dial("tcp", r.address)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	tunnel, err := tunnelThrough(conn, &url.URL{}, target{name: "a.test", port: 80})
	if err != nil {
		t.Fatal(err)
	}
	ask := func() error {
		fmt.Fprint(tunnel, "HEAD / HTTP/1.1\r\nHost: a.test\r\n\r\n")
		resp, err := http.ReadResponse(bufio.NewReader(tunnel), &http.Request{Method: http.MethodHead})
		if err == nil {
			resp.Body.Close()
		}
		return err
	}
	r.Enforce(policyOf(t, "a.test"))
	if err := ask(); err != nil {
		t.Fatalf("a tunnel that is still allowed: %v", err)
	}
	r.Enforce(policyOf(t, "b.test"))
	if _, err := tunnel.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("got %v, want the tunnel to end", err)
	}
}

func TestTheUsersOwnProxy(t *testing.T) {
	theirs := newRig(t, "a.test").start()
	r := newRig(t, "*.test")
	r.upstream = http.ProxyURL(&url.URL{Scheme: "http", Host: theirs.address, User: url.UserPassword("me", "secret")})
	r.dial = func(_ context.Context, _, address string) (net.Conn, error) {
		if address != theirs.address {
			return nil, errors.New("it went round the proxy")
		}
		return net.Dial("tcp", address)
	}
	r.start()
	for _, c := range [][2]string{
		{"http://a.test", "hello"}, {"https://a.test", "hello"}, {"https://unknown.test", "own proxy answered 403"},
		{"http://b.example", "not among the hosts"}, {"https://link.test", "is a local address"},
	} {
		if got := r.get(c[0], ""); !strings.Contains(got, c[1]) {
			t.Errorf("%s: got %q, want %q", c[0], got, c[1])
		}
	}
	theirs.wantLog("lookup a.test", "dial 192.0.2.1:80", "a.test:80 refused=false",
		"lookup a.test", "dial 192.0.2.1:443", "a.test:443 refused=false", "unknown.test:443 refused=true")
}

func TestServeRefusesTheLoopback(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go Serve(t.Context(), listener)
	if got := (&rig{address: listener.Addr().String()}).get(server.URL, ""); !strings.Contains(got, "is a local address") {
		t.Errorf("got %q", got)
	}
}
