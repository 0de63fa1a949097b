package proxy

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/netutil"
)

// maxConnections bounds what one sandbox can make this process hold open. Further ones wait.
const maxConnections = 128

// Serve answers on a listener until ctx ends, and then closes it with every connection.
func (p *Proxy) Serve(ctx context.Context, listener net.Listener) {
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { p.handle(ctx, w, r) }), ErrorLog: quiet(),
		ReadHeaderTimeout: time.Minute, IdleTimeout: 30 * time.Second, MaxHeaderBytes: 128 << 10,
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	_ = server.Serve(netutil.LimitListener(listener, maxConnections)) // it ends when the server is closed
}

func quiet() *log.Logger { return log.New(io.Discard, "", 0) }

func (p *Proxy) handle(ctx context.Context, w http.ResponseWriter, r *http.Request) {
	scheme, tunnelled := r.URL.Scheme, r.Method == http.MethodConnect
	if tunnelled {
		scheme = "https"
	}
	to, ok := parseTarget(r.URL.Hostname(), cmp.Or(r.URL.Port(), defaultPort(scheme)))
	if !ok || defaultPort(scheme) == "" {
		http.Error(w, "trialbox: this is a proxy; ask it for a whole http URL, or CONNECT to a host and port", http.StatusBadRequest)
		return
	}
	ctx, passage := p.begin(ctx, to, r.Header.Get("Proxy-Authorization"))
	defer p.end(passage)
	remote, via, err := p.connect(ctx, passage, to, scheme)
	if opened := remote; err == nil {
		context.AfterFunc(ctx, func() { opened.Close() })
		if tunnelled && via != nil {
			remote, err = tunnelThrough(opened, via, to)
		}
	}
	err = cmp.Or(context.Cause(ctx), err)
	switch p.report(passage, to, err); {
	case err != nil:
		turnAway(w, r, err)
	case tunnelled:
		p.tunnel(ctx, w, passage, remote)
	default:
		forward(w, r, remote, via)
	}
}

// turnAway gives the reason in the status line too, which is all that apt and pip show.
func turnAway(w http.ResponseWriter, _ *http.Request, problem error) {
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	status := http.StatusBadGateway
	if isRefusal(problem) {
		status = http.StatusForbidden
	}
	reason := "trialbox: " + strings.Join(strings.Fields(problem.Error()), " ")
	fmt.Fprintf(client, "HTTP/1.1 %d %s\r\nContent-Type: text/plain; charset=utf-8\r\nContent-Length: %d\r\nConnection: close\r\n\r\n%[2]s\n",
		status, reason, len(reason)+1)
}

// forward passes one request over remote, which leads to via if that is not nil.
func forward(w http.ResponseWriter, r *http.Request, remote net.Conn, via *url.URL) {
	relay := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		Transport: &http.Transport{
			Proxy:             http.ProxyURL(via),
			DialContext:       func(context.Context, string, string) (net.Conn, error) { return remote, nil },
			DisableKeepAlives: true, DisableCompression: true,
		},
		ErrorLog: quiet(), ErrorHandler: turnAway,
	}
	relay.ServeHTTP(w, r)
}

// tunnel joins a client to remote until either hangs up, or the passage is cut.
func (p *Proxy) tunnel(ctx context.Context, w http.ResponseWriter, passage *passage, remote net.Conn) {
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	if _, err := io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n"); err != nil {
		return
	}
	go func() {
		defer passage.cut(nil)
		_, _ = io.Copy(client, remote)
	}()
	go func() {
		defer passage.cut(nil)
		r := passage.route
		var sent io.Reader
		r.serverName, sent = peekServerName(buffered.Reader)
		if err := p.admit(passage, r); err == nil {
			_, _ = io.Copy(remote, sent)
		} else if ctx.Err() == nil {
			p.report(passage, r.target, err)
		}
	}()
	<-ctx.Done()
}

// peekServerName returns the name in a client's TLS greeting, if it starts with one, and all that it sends.
func peekServerName(client *bufio.Reader) (name string, sent io.Reader) {
	const handshake = 0x16
	if first, err := client.Peek(1); err != nil || first[0] != handshake {
		return "", client
	}
	var read bytes.Buffer
	name = "an unreadable name"
	config := &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		name = hello.ServerName
		return nil, errors.New("only the greeting is wanted")
	}}
	_ = tls.Server(readingFrom{mute{}, io.TeeReader(client, &read)}, config).Handshake()
	return name, io.MultiReader(&read, client)
}

// readingFrom is a connection that is read by way of another reader.
type readingFrom struct {
	net.Conn

	reader io.Reader
}

func (r readingFrom) Read(p []byte) (int, error) { return r.reader.Read(p) }

// mute is as much of a connection as a failing handshake writes to.
type mute struct{ net.Conn }

func (mute) Write(p []byte) (int, error) { return len(p), nil }
