package gateway_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/gateway"
	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/model/anthropic"
	"github.com/trialbox/trialbox/internal/model/chat"
	"github.com/trialbox/trialbox/internal/model/gemini"
	"github.com/trialbox/trialbox/internal/model/modeltest"
	"github.com/trialbox/trialbox/internal/model/responses"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/trial"
)

const (
	realKey  = "sk-real-0123456789abcdef"
	chatPath = "/v1/chat/completions"
)

// A request is a path with a body.
type request struct{ path, body string }

// hello returns the first request of a conversation with the model m.
func hello(api string, stream bool) request {
	messages := `[{"role":"user","content":"Go."}]`
	switch api {
	case "responses":
		return request{"/v1/responses", fmt.Sprintf(`{"model":"m","stream":%t,"input":%s}`, stream, messages)}
	case "gemini":
		method := map[bool]string{false: "generateContent", true: "streamGenerateContent?alt=sse"}[stream]
		return request{"/v1beta/models/m:" + method, `{"contents":[{"role":"user","parts":[{"text":"Go."}]}]}`}
	case "anthropic":
		return request{"/v1/messages", fmt.Sprintf(`{"model":"m","max_tokens":9,"stream":%t,"messages":%s}`, stream, messages)}
	}
	options := map[bool]string{true: `"stream_options":{"include_usage":true},`}[stream]
	return request{chatPath, fmt.Sprintf(`{"model":"m","stream":%t,%s"messages":%s}`, stream, options, messages)}
}

func eachAPI(t *testing.T, test func(t *testing.T, api string, stream bool)) {
	for _, api := range []string{"chat", "responses", "anthropic", "gemini"} {
		for _, stream := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s/stream=%t", api, stream), func(t *testing.T) {
				t.Parallel()
				test(t, api, stream)
			})
		}
	}
}

// A setting is what a test may choose about a stage. The zero value is a Chat provider with the run's model, p/m.
type setting struct {
	model.Provider
	limits  task.Limits
	noModel bool // and the provider stands in for openai
}

// A stage is a trial with no sandbox, behind a door that leads to a stand-in provider.
type stage struct {
	*trial.Trial
	tb     testing.TB
	blobs  blob.Store
	client *http.Client

	url, token, providerURL string
	charged                 chan trajectory.ModelCall

	mu       sync.Mutex
	received []received
}

type received struct {
	request
	header http.Header
}

func (s *stage) Admit() error { return nil }

func (s *stage) Charge(call *trajectory.ModelCall) error {
	select {
	case s.charged <- *call:
	default:
	}
	return nil
}

func newStage(tb testing.TB, set setting, provider http.Handler) *stage {
	s := &stage{tb: tb, blobs: blob.Folder(tb.TempDir()), charged: make(chan trajectory.ModelCall, 100)}
	s.client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 1024}}
	if _, testing := tb.(*testing.T); testing {
		provider = s.noting(provider)
	}
	server := httptest.NewServer(provider)
	s.providerURL, set.BaseURL, set.KeyVariable = server.URL, server.URL, "KEY"
	if set.API != "anthropic" && set.API != "gemini" {
		set.BaseURL += "/v1"
	}
	set.Tries = cmp.Or(set.Tries, 2)
	name, modelName := "p", "p/m"
	if set.noModel {
		name, modelName = "openai", ""
	}
	catalog := model.NewCatalog(map[string]model.Provider{name: set.Provider}, map[string]model.Dialect{
		chat.Name: chat.Dialect{}, responses.Name: responses.Dialect{}, anthropic.Name: anthropic.Dialect{}, gemini.Name: gemini.Dialect{},
	}, func(name string) string { return map[string]string{"KEY": realKey}[name] })

	spec := task.Task{Instruction: "Go.", Environment: task.Environment{Image: "none"}, Limits: set.limits}.WithDefaults()
	var err error
	if s.Trial, err = (&trial.Host{Blobs: s.blobs}).Start(tb.Context(), trial.Order{Task: &spec, Meter: s}); err != nil {
		tb.Fatal(err)
	}
	gate := gateway.New(catalog, "")
	if s.url, err = gate.HostURL(); err != nil {
		tb.Fatal(err)
	}
	s.token = gate.Open(s.Trial, modelName).Token()
	tb.Cleanup(func() {
		s.Close()
		gate.Close()
		server.CloseClientConnections()
		server.Close()
	})
	return s
}

func speaking(api string) setting { return setting{Provider: model.Provider{API: api}} }

func (s *stage) noting(provider http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		s.received = append(s.received, received{request{r.RequestURI, string(body)}, r.Header})
		s.mu.Unlock()
		r.Body = io.NopCloser(bytes.NewReader(body))
		provider.ServeHTTP(w, r)
	})
}

// forwarded returns what the provider has received, which must be n requests.
func (s *stage) forwarded(n int) []received {
	s.tb.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.received) != n {
		s.tb.Fatalf("the provider received %d requests, want %d", len(s.received), n)
	}
	return s.received
}

// open sends a request, as GET if it has no body. Headers are names and values in turn.
func (s *stage) open(ctx context.Context, r request, headers ...string) (*http.Response, error) {
	method := map[bool]string{true: http.MethodGet, false: http.MethodPost}[r.body == ""]
	req, err := http.NewRequestWithContext(ctx, method, s.url+r.path, strings.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Authorization", "Bearer "+s.token)
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	return s.client.Do(req)
}

// An answer is a response as a client saw it.
type answer struct {
	status int
	header http.Header
	body   string
	broken bool
}

func (s *stage) send(r request, headers ...string) answer {
	s.tb.Helper()
	resp, err := s.open(s.tb.Context(), r, headers...)
	if err != nil {
		s.tb.Error(err)
		return answer{}
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	return answer{resp.StatusCode, resp.Header, string(body), err != nil}
}

func (a answer) want(tb testing.TB, status int, phrase string) {
	tb.Helper()
	if a.status != status || a.broken || !strings.Contains(a.body, phrase) {
		tb.Errorf("the answer is %d (broken: %t) %.300s; want %d with %q", a.status, a.broken, a.body, status, phrase)
	}
}

// end has the agent finish, and returns the trial's result and trajectory.
func (s *stage) end() (trial.Result, []trajectory.Event) {
	s.tb.Helper()
	s.Stop(trajectory.Finished, "")
	if err := s.Freeze(s.tb.Context()); err != nil {
		s.tb.Fatal(err)
	}
	result, err := s.Grade(s.tb.Context())
	if err != nil {
		s.tb.Fatal(err)
	}
	stored, err := s.blobs.Open(s.tb.Context(), result.Trajectory)
	if err != nil {
		s.tb.Fatal(err)
	}
	defer stored.Close()
	events, err := trajectory.Decode(stored)
	if err != nil {
		s.tb.Fatal(err)
	}
	return result, events
}

// wantEnding checks the trial's stop or fault, or that it has halted the run.
func (s *stage) wantEnding(want string) {
	s.tb.Helper()
	got := "halted"
	if _, halted := context.Cause(s.Context()).(*model.Error); !halted { //nolint:errorlint // a cause is not wrapped
		result, _ := s.end()
		got = cmp.Or(string(result.Stop), string(result.Fault))
	}
	if got != want {
		s.tb.Errorf("the trial's ending is %s, want %s", got, want)
	}
}

func wantSame[T any](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if diff := gocmp.Diff(want, got); diff != "" {
		tb.Errorf("%s (-want +got):\n%.2000s", what, diff)
	}
}

// inTurn gives the replies one after another, and then the last for ever.
func inTurn(replies ...modeltest.Reply) http.Handler {
	var n atomic.Int32
	return modeltest.Handler(func(modeltest.Request) modeltest.Reply { return replies[min(int(n.Add(1)), len(replies))-1] })
}

// saying answers any request with the same body, which is a stream unless it starts like JSON.
func saying(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if status == http.StatusOK && !strings.HasPrefix(body, "{") {
			w.Header().Set("Content-Type", "text/event-stream")
		}
		w.WriteHeader(status)
		flush(w, body)
	}
}

func flush(w http.ResponseWriter, text string) {
	_, _ = io.WriteString(w, text)
	w.(http.Flusher).Flush()
}

func chunk(delta string) string { return `data: {"choices":[{"index":0,"delta":` + delta + "}]}\n\n" }

const (
	stopChunk  = `data: {"choices":[{"index":0,"delta":{},"finish_reason":"stop"}]}` + "\n\n"
	usageChunk = `data: {"choices":[],"usage":{"prompt_tokens":7,"completion_tokens":3}}` + "\n\n"
	done       = "data: [DONE]\n\n"
	completion = `{"choices":[{"message":{"content":"ok"},"finish_reason":"stop"}],"usage":{"prompt_tokens":7,"completion_tokens":3}}`
)

// withBody shows a provider the same request, whatever was sent.
func withBody(body string, provider http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		r.Body = io.NopCloser(strings.NewReader(body))
		provider.ServeHTTP(w, r)
	}
}
