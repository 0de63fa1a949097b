package model

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/net/http/httpguts"
)

// An endpoint is a provider with its defaults and environment variables filled in.
type endpoint struct {
	provider string
	err      error // why it cannot be used

	api      string // the name of the API that it speaks
	dialect  Dialect
	dialects map[string]Dialect // those of every API, by name

	address          *url.URL // may hold credentials: see shown
	addressFrom      string   // the setting that changes address
	key, keyVariable string
	headers          map[string]string
	maxTokensField   string

	prices      map[string]Price
	table       string
	reportsCost bool

	policy policy
	gate   *gate

	keepsAlive atomic.Bool // its last reply showed that a connection can be used again
}

func newEndpoint(name string, p Provider, base builtin, dialects map[string]Dialect, getenv func(string) string) *endpoint {
	e := &endpoint{provider: name, dialects: dialects, headers: p.Headers, prices: p.Prices, gate: newGate(p.Concurrency)}
	if base.overridingKey != "" && strings.TrimSpace(getenv(base.overridingKey)) != "" {
		base.keyVariable = base.overridingKey
	}
	// A key pasted in place of its variable's name must not be shown as a name.
	if variable := cmp.Or(p.KeyVariable, base.keyVariable); variable != "" && !strings.ContainsFunc(variable, notInVariable) {
		e.keyVariable, e.key = variable, strings.TrimSpace(getenv(variable))
	}
	if err := e.resolve(p, base, getenv); err != nil {
		e.err = fmt.Errorf("provider %s: %w", name, err)
	}
	return e
}

func (e *endpoint) resolve(p Provider, base builtin, getenv func(string) string) (err error) {
	if err := p.Validate(); err != nil {
		return err
	}
	if e.policy, err = p.policy(); err != nil {
		return err
	}
	if err := e.locate(p, base, getenv); err != nil {
		return err
	}
	host := builtinAt(e.address)
	e.table, e.reportsCost = cmp.Or(host.table, base.table), host.reportsCost
	e.maxTokensField = cmp.Or(p.MaxTokensField, host.maxTokensField, "max_tokens")

	switch e.dialect = e.dialects[e.api]; {
	case e.dialect == nil:
		return fmt.Errorf("api: %q is unknown; write one of %s", e.api, strings.Join(slices.Sorted(maps.Keys(e.dialects)), ", "))
	case e.key == "" && e.keyVariable != "" && (host.needsKey || p.KeyVariable != ""):
		return fmt.Errorf("there is no key; set %s", e.keyVariable)
	case !httpguts.ValidHeaderFieldValue(e.key):
		return fmt.Errorf("%s holds a line break or a control character; set it to the key alone", e.keyVariable)
	}
	return nil
}

// locate takes the address from the user's file, else from the environment, else from the built-in provider.
// It also settles the API, which may depend on that.
func (e *endpoint) locate(p Provider, base builtin, getenv func(string) string) (err error) {
	address := p.BaseURL
	e.addressFrom = "base_url"
	if address == "" && base.urlVariable != "" {
		address, e.addressFrom = strings.TrimSpace(getenv(base.urlVariable)), base.urlVariable
		if address != "" && base.fromVariable != nil {
			address = base.fromVariable(address)
		}
	}
	if address == "" {
		address, base.api = base.baseURL, cmp.Or(base.defaultAPI, base.api)
	}
	e.api = cmp.Or(strings.ToLower(p.API), base.api, "chat")
	if address == "" {
		return errors.New("there is no address; set base_url, as in http://localhost:8000/v1")
	}
	if e.address, err = parseAddress(address); err != nil {
		return fmt.Errorf("%s: %w", e.addressFrom, err)
	}
	return nil
}

// header returns a message's headers with the provider's credentials and its own headers added.
func (e *endpoint) header(message Message) http.Header {
	header := http.Header{"Content-Type": {"application/json"}, "User-Agent": {"trialbox"}}
	maps.Copy(header, message.Header)
	if e.address.User != nil {
		header.Set("Authorization", "Basic "+basicAuth(e.address.User))
	}
	if e.key != "" {
		e.dialect.Authorize(header, e.key)
	}
	for name, value := range e.headers {
		header.Set(name, value)
	}
	return header
}

func basicAuth(user *url.Userinfo) string {
	password, _ := user.Password()
	return base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))
}

// shown returns an address without the parts that may hold credentials.
func shown(address *url.URL) string {
	if address == nil {
		return ""
	}
	return (&url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}).String()
}

// scrub removes from a server's words whatever it was sent that may be a credential.
func (e *endpoint) scrub(text string) string {
	const shortest = 4 // a shorter value is a placeholder, and a part of ordinary words
	secrets := []string{e.key}
	if user := e.address.User; user != nil {
		password, _ := user.Password()
		secrets = append(secrets, cmp.Or(password, user.Username()), basicAuth(user))
	}
	for _, values := range e.address.Query() {
		secrets = append(secrets, values[0], url.QueryEscape(values[0]))
	}
	for _, value := range e.headers {
		secrets = append(secrets, strings.TrimPrefix(value, "Bearer "))
	}
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	for _, secret := range secrets {
		if len(secret) >= shortest {
			text = strings.ReplaceAll(text, secret, "[secret]")
		}
	}
	return text
}
