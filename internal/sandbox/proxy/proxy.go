// Package proxy lends the host's network to a sandbox, as an HTTP proxy.
// It leads neither to the host's own loopback nor to a link-local address, where clouds keep their credentials.
package proxy

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"syscall"
	"time"
)

// Serve answers on a listener until ctx ends, and then closes it with every connection.
func Serve(ctx context.Context, listener net.Listener) { serve(ctx, listener, outward) }

// Env returns, as NAME=value, the variables that send the usual programs through a proxy at address.
func Env(address net.Addr) []string {
	url := "http://" + address.String()
	const local = "localhost,127.0.0.1,::1"
	return []string{
		"HTTP_PROXY=" + url, "HTTPS_PROXY=" + url, "NO_PROXY=" + local,
		"http_proxy=" + url, "https_proxy=" + url, "no_proxy=" + local,
	}
}

func serve(ctx context.Context, listener net.Listener, allowed func(netip.Addr) bool) {
	// Control sees the very address that is about to be used, whatever name led to it.
	dialer := &net.Dialer{Timeout: 30 * time.Second, Control: func(_, address string, _ syscall.RawConn) error {
		if to, err := netip.ParseAddrPort(address); err != nil || !allowed(to.Addr()) {
			return fmt.Errorf("%s is a local address, which a sandbox may not reach", address)
		}
		return nil
	}}
	transport := &http.Transport{DialContext: dialer.DialContext, DisableCompression: true}
	defer transport.CloseIdleConnections()
	quiet := log.New(io.Discard, "", 0)
	forward := &httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) {}, Transport: transport, ErrorLog: quiet, ErrorHandler: refuse}
	server := &http.Server{
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          quiet,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method != http.MethodConnect {
				forward.ServeHTTP(w, r)
			} else if remote, err := dialer.DialContext(ctx, "tcp", r.Host); err != nil {
				refuse(w, r, err)
			} else {
				tunnel(ctx, w, remote)
			}
		}),
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	_ = server.Serve(listener) // it ends when the server is closed
}

func refuse(w http.ResponseWriter, _ *http.Request, err error) {
	http.Error(w, "trialbox: "+err.Error(), http.StatusBadGateway)
}

// tunnel joins a client to remote until either hangs up.
func tunnel(ctx context.Context, w http.ResponseWriter, remote net.Conn) {
	defer remote.Close()
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	pass := func(to io.Writer, from io.Reader) {
		_, _ = io.Copy(to, from)
		hangUp()
	}
	if _, err := io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n"); err == nil {
		go pass(remote, buffered)
		go pass(client, remote)
		<-ctx.Done()
	}
}
