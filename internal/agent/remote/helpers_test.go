package remote_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/trialbox/trialbox/internal/agent"
	"github.com/trialbox/trialbox/internal/agent/remote"
	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/check"
	"github.com/trialbox/trialbox/internal/gateway"
	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/model/chat"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/trial"
)

const serviceKey = "k-0123456789abcdef"

type noMeter struct{}

func (noMeter) Admit() error                       { return nil }
func (noMeter) Charge(*trajectory.ModelCall) error { return nil }

type request struct {
	*http.Request
	body string
}

// A fake is a service that keeps the requests it gets.
type fake struct {
	*httptest.Server

	mu       sync.Mutex
	requests []request
}

// serve answers with each handler in turn, and then with the last.
func serve(t *testing.T, handlers ...http.HandlerFunc) *fake {
	f := &fake{}
	f.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		f.mu.Lock()
		handler := handlers[min(len(f.requests), len(handlers)-1)]
		f.requests = append(f.requests, request{r, string(body)})
		f.mu.Unlock()
		handler(w, r)
	}))
	t.Cleanup(f.Close)
	return f
}

func (f *fake) got() []request {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.requests
}

func send(body string, header ...string) http.HandlerFunc {
	return fail(http.StatusOK, body, header...)
}

func fail(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if header != nil {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func completion(text string) http.HandlerFunc {
	return send(`{"choices":[{"message":{"content":"` + text + `"},"finish_reason":"stop"}],"usage":{"prompt_tokens":5,"completion_tokens":1}}`)
}

// asking returns a task whose answer is "done".
func asking(instruction string, replies ...string) task.Task {
	spec := task.Task{Instruction: instruction, Checks: []task.Check{{Kind: "answer", Settings: json.RawMessage(`{"equals":"done"}`)}}}
	spec.Environment.Image = task.NoImage
	if replies != nil {
		spec.Counterpart = &task.Counterpart{Script: replies}
	}
	return spec
}

// prepare does what precedes a run, with $URL in the settings standing for url.
func prepare(t *testing.T, settings, url string, spec task.Task) (agent.Agent, *trial.Host, error) {
	host := &trial.Host{Blobs: blob.Folder(t.TempDir()), Checks: check.Builtin(), Environ: []string{"SHOP=" + serviceKey + "\r"}}
	gate := gateway.New(model.NewCatalog(nil, map[string]model.Dialect{chat.Name: chat.Dialect{}}, os.Getenv), "")
	t.Cleanup(func() { gate.Close() })
	built, err := remote.Kind().New(t.Context(), json.RawMessage(strings.ReplaceAll(settings, "$URL", url)), agent.Means{Gateway: gate, Host: host})
	if err == nil {
		_, err = built.Fit(spec)
	}
	return built, host, err
}

func play(t *testing.T, settings, url string, spec task.Task) trial.Result {
	t.Helper()
	spec = spec.WithDefaults()
	built, host, err := prepare(t, settings, url, spec)
	if err != nil {
		t.Fatal(err)
	}
	attempt, err := host.Start(t.Context(), trial.Order{Task: &spec, TryID: "t1", Meter: noMeter{}})
	if err != nil {
		t.Fatal(err)
	}
	defer attempt.Close()
	built.Act(attempt)
	if err := attempt.Freeze(t.Context()); err != nil {
		t.Fatal(err)
	}
	result, err := attempt.Grade(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func wantPassed(t *testing.T, got trial.Result) {
	t.Helper()
	if got.Outcome != trial.Passed || got.Stop != trajectory.Finished {
		t.Fatalf("the trial %s, and its stop is %q: %s", got.Outcome, got.Stop, got.Reason)
	}
}

func wantText(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s is\n%s\nwant\n%s", what, got, want)
	}
}
