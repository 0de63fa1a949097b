package model_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/model/modeltest"
	"github.com/trialbox/trialbox/internal/trajectory"
)

var answer = modeltest.Reply{Text: "hi", Usage: &trajectory.Usage{Fresh: 10, Output: 2}}

func throttle(seconds string) modeltest.Reply {
	return modeltest.Reply{Status: http.StatusTooManyRequests, Header: env{"Retry-After": seconds}}
}

func TestWaitingIsNotTheAgentsTime(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		slow := answer
		slow.Delay = time.Second
		reply, err := connect(t, model.Provider{API: api}, inTurn(throttle("2"), throttle("2"), throttle("2"), slow)).Call(t.Context(), hello)
		r := reply.Record
		if err != nil || r.Waited != 6*time.Second || r.Duration != time.Second || len(r.Retried) != 3 {
			t.Errorf("waited %v and took %v after %q, %v; want 6s and 1s after 3 refusals", r.Waited, r.Duration, r.Retried, err)
		}
		if want := (trajectory.Spend{Calls: 1, Usage: *answer.Usage, Unpriced: 1}); r.Spend != want {
			t.Errorf("spend is %+v, want %+v", r.Spend, want)
		}
	})
}

func TestRetryHints(t *testing.T) {
	const first = 500 * time.Millisecond // the longest first back-off
	for name, tt := range map[string]struct {
		status int
		header env
		body   string
		want   time.Duration
	}{
		"seconds":           {429, env{"Retry-After": "7"}, "", 7 * time.Second},
		"a fraction":        {429, env{"Retry-After": "1.5"}, "", 1500 * time.Millisecond},
		"milliseconds":      {429, env{"Retry-After-Ms": "2500", "Retry-After": "9"}, "", 2500 * time.Millisecond},
		"a date":            {429, env{"Retry-After": "Sat, 01 Jan 2000 00:00:30 GMT"}, "", 30 * time.Second},
		"another clock":     {503, env{"Retry-After": "Mon, 01 Jun 2026 10:00:05 GMT", "Date": "Mon, 01 Jun 2026 10:00:00 GMT"}, "", 5 * time.Second},
		"a field":           {429, nil, `[{"error":{"details":[{"retryDelay": "20s"}]}}]`, 20 * time.Second},
		"a sentence":        {429, nil, `{"error":{"message":"Please try again in 1m2.5s."}}`, 62500 * time.Millisecond},
		"nothing":           {429, nil, "", first},
		"nonsense":          {429, env{"Retry-After": "soon"}, "", first},
		"the past":          {429, env{"Retry-After": "-3"}, "", first},
		"overloaded":        {529, nil, `{"type":"error","error":{"type":"overloaded_error"}}`, first},
		"a proxy's page":    {502, nil, "<html>Bad Gateway</html>", first},
		"told to try again": {400, env{"X-Should-Retry": "true"}, "", first},
	} {
		bubble(t, name, func(t *testing.T) {
			refusal := modeltest.Reply{Status: tt.status, Header: tt.header, Body: tt.body}
			reply, err := connect(t, model.Provider{}, inTurn(refusal, answer)).Call(t.Context(), hello)
			if got := reply.Record.Waited; err != nil || got > tt.want || got < tt.want-first/4 {
				t.Errorf("waited %v, %v; want %v", got, err, tt.want)
			}
		})
	}
}

func TestGivingUp(t *testing.T) {
	for name, tt := range map[string]struct {
		provider model.Provider
		reply    modeltest.Reply
		problem  model.Problem
		phrase   string
		retries  int
	}{
		"tries":           {model.Provider{}, modeltest.Reply{Status: 500}, model.Unavailable, "after 10 tries", 9},
		"max_wait":        {model.Provider{MaxWait: "25s"}, throttle("10"), model.Throttled, "max_wait is 25s", 2},
		"a long hint":     {model.Provider{}, throttle("7200"), model.QuotaSpent, "try again in 2h", 0},
		"told not to":     {model.Provider{}, modeltest.Reply{Status: 500, Header: env{"X-Should-Retry": "false"}}, model.Unavailable, "HTTP 500", 0},
		"no key":          {model.Provider{}, modeltest.Reply{Status: 401}, model.Denied, "key_variable", 0},
		"no such model":   {model.Provider{}, modeltest.Reply{Status: 404}, model.Denied, "model's name", 0},
		"a web page":      {model.Provider{}, modeltest.Reply{Status: 200, Header: env{"Content-Type": "text/html"}}, model.Denied, "correct base_url", 0},
		"overflow":        {model.Provider{}, modeltest.Reply{Status: 400, Body: "prompt is too long"}, model.Overflow, "too long", 0},
		"control codes":   {model.Provider{}, modeltest.Reply{Status: 400, Body: "a\x1b[2J\nb"}, model.Rejected, `a\x1b[2J b`, 0},
		"a silent server": {model.Provider{IdleTimeout: "5s", Tries: 2}, modeltest.Reply{Delay: time.Hour}, model.Unavailable, "idle_timeout of 5s", 1},
	} {
		bubble(t, name, func(t *testing.T) {
			reply, err := connect(t, tt.provider, inTurn(tt.reply)).Call(t.Context(), hello)
			wantProblem(t, err, tt.problem, "p/m", tt.phrase)
			if len(reply.Record.Retried) != tt.retries {
				t.Errorf("retried %q, want %d retries", reply.Record.Retried, tt.retries)
			}
		})
	}
}

func TestBackOffIsSharedWithinAProvider(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		catalog := newCatalog(providers{"p": {BaseURL: "http://p.test"}, "q": {BaseURL: "http://q.test"}}, nil)
		serve(t, catalog, inTurn(throttle("10"), answer))
		var calls sync.WaitGroup
		for _, tt := range []struct {
			name string
			want time.Duration
		}{{"p/a", 10 * time.Second}, {"p/b", 9 * time.Second}, {"q/a", 0}} {
			c := client(t, catalog, tt.name)
			calls.Go(func() {
				if reply, err := c.Call(t.Context(), hello); err != nil || reply.Record.Waited != tt.want {
					t.Errorf("%s waited %v, %v; want %v", tt.name, reply.Record.Waited, err, tt.want)
				}
			})
			time.Sleep(time.Second)
		}
		calls.Wait()
	})
}

func TestSpentQuotaEndsWaitingCalls(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		daily := throttle("20")
		daily.Body, daily.Delay = `{"error":{"message":"Quota exceeded: requests per day"}}`, time.Second
		c := connect(t, model.Provider{API: api, Concurrency: 1}, inTurn(modeltest.Reply{Status: 500, Header: env{"Retry-After": "60"}}, daily, answer))
		start := time.Now()
		var calls sync.WaitGroup
		for range 3 { // one backs off, one is told of the quota, and one waits for the slot
			calls.Go(func() {
				reply, err := c.Call(t.Context(), hello)
				wantError(t, err, string(model.QuotaSpent), "per day", "renew")
				if spend := reply.Record.Spend; spend != (trajectory.Spend{Calls: 1}) || time.Since(start) != time.Second {
					t.Errorf("spent %+v in %v, want a known nothing in 1s", spend, time.Since(start))
				}
			})
		}
		calls.Wait()
		_, err := c.Call(t.Context(), hello)
		wantProblem(t, err, model.QuotaSpent)

		time.Sleep(2 * time.Minute)
		if _, err := c.Call(t.Context(), hello); err != nil {
			t.Errorf("once the quota is renewed: %v", err)
		}
	})
}

func TestConcurrencyQueuesCallsOnKeptConnections(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		catalog := newCatalog(providers{"p": {API: api, BaseURL: "http://p.test", Concurrency: 2, MaxWait: "1s"}}, nil)
		slow := inTurn(modeltest.Reply{Text: "hi", Delay: time.Minute})
		server := serve(t, catalog, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			slow.ServeHTTP(w, r)
			w.(http.Flusher).Flush() // the body's end comes apart from the end marker
		}))
		var calls sync.WaitGroup
		var waited atomic.Int64
		for range 6 {
			c := client(t, catalog, "p/m")
			calls.Go(func() {
				reply, err := c.Call(t.Context(), hello)
				if err != nil {
					t.Error(err)
				}
				waited.Add(int64(reply.Record.Waited))
			})
		}
		calls.Wait()
		// The first two connections are made before the server is known, and are not kept.
		if got := time.Duration(waited.Load()); got != 6*time.Minute || server.dials.Load() != 4 {
			t.Errorf("waited %v in all, on %d connections; want 6m on 4", got, server.dials.Load())
		}
	})
}

// drip streams pieces a second apart, and then comments until the client leaves.
func drip(pieces ...string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
		for i := 0; ; i++ {
			if i < len(pieces) {
				fmt.Fprint(w, pieces[i])
			}
			fmt.Fprint(w, ": busy\n\n")
			w.(http.Flusher).Flush()
			select {
			case <-time.After(time.Second):
			case <-r.Context().Done():
				return
			}
		}
	})
}

func TestKeepAlivesDoNotHoldACallForEver(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		p := model.Provider{API: api, Tries: 1, IdleTimeout: "5s", Timeout: "1m"}
		reply, err := connect(t, p, drip()).Call(t.Context(), hello)
		wantProblem(t, err, model.Unavailable, "timeout of 1m")
		if reply.Record.Waited != time.Minute {
			t.Errorf("waited %v, want 1m", reply.Record.Waited)
		}

		reply, err = connect(t, p, drip(recorded(t, dialects[api], answer))).Call(t.Context(), hello)
		if err != nil || reply.Record.Waited > time.Second {
			t.Errorf("with a body left open after its end marker: waited %v, %v", reply.Record.Waited, err)
		}
	})
}

func TestHangingUpLeavesUsageUnknown(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		long := answer
		long.Calls = make([]modeltest.Call, 20)
		events := strings.SplitAfter(recorded(t, dialects[api], long), "\n\n")
		cause := errors.New("interrupted")
		ctx, cancel := context.WithTimeoutCause(t.Context(), 1500*time.Millisecond, cause)
		defer cancel()
		reply, err := connect(t, model.Provider{API: api}, drip(events...)).Call(ctx, hello)
		if r := reply.Record; !errors.Is(err, cause) || r.Spend.Calls != 1 || r.Spend.Unmetered != 1 || r.Error != "interrupted" {
			t.Errorf("got %+v, %v; want one unmetered call and the context's cause", r, err)
		}
	})
}

func TestRefusedConnectionFailsInSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		catalog := newCatalog(nil, nil)
		catalog.SetDial(func(context.Context, string, string) (net.Conn, error) {
			return nil, &net.OpError{Op: "dial", Net: "tcp", Err: syscall.ECONNREFUSED}
		})
		reply, err := client(t, catalog, "ollama/m").Call(t.Context(), hello)
		wantProblem(t, err, model.Unavailable, "start the server at http://127.0.0.1:11434/v1", "OLLAMA_HOST")
		if r := reply.Record; r.Waited > 2*time.Second || !r.Spend.CostKnown() {
			t.Errorf("waited %v and spent %+v, want under 2s and a known nothing", r.Waited, r.Spend)
		}
	})
}

func TestHTTPSToAPlainServerIsNotRetried(t *testing.T) {
	server := httptest.NewServer(inTurn(answer))
	defer server.Close()
	catalog := newCatalog(providers{"p": {BaseURL: strings.Replace(server.URL, "http", "https", 1)}}, nil)
	_, err := client(t, catalog, "p/m").Call(t.Context(), hello)
	wantProblem(t, err, model.Denied, "correct base_url")
}

func TestCredentialsStayOutOfRecords(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		catalog := newCatalog(providers{"p": {
			API: api, BaseURL: "http://me:hush-1@p.test/v1?key=hush-2", KeyVariable: "KEY", Headers: env{"x-token": "hush-3"}, Tries: 2,
		}}, env{"KEY": "hush-4\n"})
		serve(t, catalog, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, fmt.Sprint("hush-1 ", r.URL, r.Header), http.StatusInternalServerError)
		}))
		reply, err := client(t, catalog, "p/m").Call(t.Context(), hello)
		wantProblem(t, err, model.Unavailable, "key=[secret]", "X-Token:[[secret]]")
		record, _ := json.Marshal(reply.Record)
		if all := fmt.Sprint(string(record), err, catalog.Providers()); strings.Contains(all, "hush") || strings.Contains(all, "bWU6") {
			t.Errorf("a credential shows in %s", all)
		}
	})
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		moved := modeltest.Reply{Status: http.StatusTemporaryRedirect, Header: env{"Location": "http://other.test/v1/messages?token=1"}}
		_, err := connect(t, model.Provider{API: api}, inTurn(moved, answer)).Call(t.Context(), hello)
		wantProblem(t, err, model.Denied, "redirects to http://other.test/v1/messages; correct base_url")
	})
}
