package remote

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	chatPath    = "/chat/completions"
	chatRequest = `{"model": "{{model}}", "messages": "{{messages}}"}`

	connectTime  = 10 * time.Second
	maxRedirects = 5
)

// newClient returns a client that sends each request once, on a connection of its own:
// on one that is reused, net/http may send a request again, or blame the service for having closed it.
func newClient() *http.Client {
	return &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true},
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			first := via[0]
			if next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host || next.Method != first.Method || len(via) > maxRedirects {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}
}

// reach connects to the service, or to the proxy before it, and sends nothing. An address that differs by trial is not tried.
func (s settings) reach(ctx context.Context) error {
	if s.namesInHost() != nil {
		return nil
	}
	address := s.address()
	proxy, err := http.ProxyFromEnvironment(&http.Request{URL: address})
	if err != nil {
		return err
	}
	address = cmp.Or(proxy, address)
	dialer := net.Dialer{Timeout: connectTime}
	conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), address.Scheme)))
	if err != nil {
		return fmt.Errorf("the service cannot be reached; start it, or mend its URL: %w", err)
	}
	return conn.Close()
}

// ask sends one turn.
func (s service) ask(ctx context.Context, bound values) (reply, error) {
	req, err := s.newRequest(ctx, bound)
	if err != nil {
		return reply{}, fmt.Errorf("the request cannot be written: %w", withoutURL(err))
	}
	resp, err := s.client.Do(req)
	if err != nil {
		return reply{}, fmt.Errorf("the service did not reply: %w", withoutURL(err))
	}
	defer resp.Body.Close()
	return s.read(resp)
}

// withoutURL drops an error's URL, which may hold a whole message.
func withoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}

func (s settings) newRequest(ctx context.Context, bound values) (*http.Request, error) {
	template, method := s.Request, http.MethodPost
	switch {
	case template != nil:
	case s.speaksChat():
		template = json.RawMessage(chatRequest)
	default:
		method = http.MethodGet
	}
	body, err := bound.body(template)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, cmp.Or(strings.ToUpper(s.Method), method), bound.fillURL(s.URL), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if s.speaksChat() && !strings.HasSuffix(strings.TrimSuffix(req.URL.Path, "/"), chatPath) {
		req.URL.Path = cmp.Or(req.URL.Path, "/") // or what is joined to it would be relative
		req.URL = req.URL.JoinPath(chatPath)
	}

	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	req.Header.Set("Trialbox-Conversation", bound.text(nameConversation))
	req.Header.Set("Trialbox-Token", bound.text(nameToken))
	req.Header.Set("Trialbox-Gateway", bound.text(nameGateway))
	for name, header := range s.Headers {
		if value := fill(header, bound.text); value != "" {
			req.Header.Set(name, value)
		}
	}
	req.Host = req.Header.Get("Host")
	return req, nil
}

// body fills a JSON template, if there is one.
func (v values) body(template json.RawMessage) ([]byte, error) {
	if template == nil {
		return nil, nil
	}
	var parsed any
	decoder := json.NewDecoder(bytes.NewReader(template))
	decoder.UseNumber()
	if err := decoder.Decode(&parsed); err != nil {
		return nil, err
	}
	return json.Marshal(v.fillJSON(parsed))
}
