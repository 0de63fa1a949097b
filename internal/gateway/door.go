package gateway

import (
	"encoding/json"
	"net"
	"net/http"
	"strings"

	"golang.org/x/net/netutil"

	"github.com/trialbox/trialbox/internal/trial"
)

// maxConnections keeps one sandbox from using up the descriptors that all trials share.
const maxConnections = 1024

// A Door leads to one trial.
type Door struct {
	gateway   *Gateway
	trial     *trial.Trial
	modelName string
	token     string

	models, tools http.Handler
	inside        *http.Server // nil unless it serves a sandbox
}

// Token is the key that opens this door and no other, until it is closed.
func (d *Door) Token() string { return d.token }

// Serve answers on a listener that only the trial's own sandbox can reach, and returns its address there.
// It is called at most once.
func (d *Door) Serve(listener net.Listener) (url string) {
	d.inside = serve(netutil.LimitListener(listener, maxConnections), func(token string) *Door {
		if d.gateway.find(token) != d {
			return nil
		}
		return d
	})
	return "http://" + listener.Addr().String()
}

// Env returns, as NAME=value, the variables that point the usual SDKs at this door, when it is reached at url.
func (d *Door) Env(url string) []string {
	env := []string{
		"TRIALBOX_GATEWAY=" + url, "TRIALBOX_TOKEN=" + d.token, "TRIALBOX_MCP_URL=" + url + mcpPath + "?key=" + d.token,
		"OPENAI_BASE_URL=" + url + "/v1", "OPENAI_API_BASE=" + url + "/v1", "OPENAI_API_KEY=" + d.token,
		"ANTHROPIC_BASE_URL=" + url, "ANTHROPIC_API_KEY=" + d.token,
		"GOOGLE_GEMINI_BASE_URL=" + url, "GEMINI_API_KEY=" + d.token,
	}
	if _, name, ok := strings.Cut(d.modelName, "/"); ok {
		env = append(env, "TRIALBOX_MODEL="+name)
	}
	return env
}

// Close makes the token useless, and drops the sandbox's connections.
func (d *Door) Close() {
	if d.inside != nil {
		d.inside.Close()
	}
	d.gateway.mu.Lock()
	defer d.gateway.mu.Unlock()
	delete(d.gateway.doors, d.token)
}

func (d *Door) route(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == mcpPath || strings.HasPrefix(r.URL.Path, toolsPath) {
		d.tools.ServeHTTP(w, r)
	} else {
		d.models.ServeHTTP(w, r)
	}
}

// refuse answers with an error of the gateway's own, in a shape that every vendor's SDK reads, and asks for no retry.
func refuse(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Should-Retry", "false")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]any{ // the client may be gone
		"type":  "error",
		"error": map[string]any{"type": "invalid_request_error", "message": "trialbox: " + message},
	})
}
