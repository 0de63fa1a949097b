package gateway_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/model/modeltest"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
)

func TestOddStreamsArriveAsTheyWereSent(t *testing.T) {
	call := func(index int, name, arguments string) string {
		return chunk(fmt.Sprintf(`{"tool_calls":[{"index":%d,"id":"c%d","function":{"name":%q,"arguments":%q}}]}`, index, index, name, arguments))
	}
	type outcome struct {
		Text, Arguments string
		Finish          trajectory.Finish
		Tokens          int64
		Unmetered       int
	}
	big, total := strings.Repeat("x", 1<<20), func(n int) string {
		return fmt.Sprintf(`data: {"choices":[{"delta":{}}],"usage":{"prompt_tokens":7,"completion_tokens":%d}}`+"\n\n", n)
	}
	ending := stopChunk + usageChunk + done
	for name, c := range map[string]struct {
		stream string
		want   outcome
	}{
		"usage with no choices": {ending, outcome{Finish: "complete", Tokens: 10}},
		"usage on the finish":   {strings.Replace(total(3), `{}`, `{},"finish_reason":"stop"`, 1) + done, outcome{Finish: "complete", Tokens: 10}},
		"no usage":              {stopChunk + done, outcome{Finish: "complete", Unmetered: 1}},
		"running totals":        {total(1) + total(2) + ending, outcome{Finish: "complete", Tokens: 10}},
		"comments":              {": wait\n\n" + ending + ": bye", outcome{Finish: "complete", Tokens: 10}},
		"a huge event":          {chunk(`{"content":"`+big+`"}`) + ending, outcome{Text: big, Finish: "complete", Tokens: 10}},
		"a split character":     {chunk(`{"content":"日本"}`) + ending, outcome{Text: "日本", Finish: "complete", Tokens: 10}},
		"interleaved calls":     {call(0, "a", `{"a"`) + call(1, "b", `{"b"`) + call(0, "", `:1}`) + call(1, "", `:2}`) + ending, outcome{Arguments: `{"a":1};{"b":2};`, Finish: "complete", Tokens: 10}},
		"bad arguments":         {call(0, "a", `{"a`) + call(1, "b", `[]`) + ending, outcome{Arguments: `{"a;[];`, Finish: "complete", Tokens: 10}},
		"empty arguments":       {call(0, "a", "") + ending, outcome{Arguments: ";", Finish: "complete", Tokens: 10}},
		"an unknown stop":       {strings.Replace(ending, "stop", "novel", 1), outcome{Finish: "other", Tokens: 10}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, setting{}, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", "text/event-stream")
				for rest := c.stream; rest != ""; {
					n := 1 + len(rest)/1000
					flush(w, rest[:n])
					rest = rest[n:]
				}
			}))
			wantSame(t, "stream", s.send(hello("chat", true)).body, c.stream)
			call := <-s.charged
			got := outcome{Text: call.Text, Finish: call.Finish, Tokens: call.Spend.Usage.Total(), Unmetered: call.Spend.Unmetered}
			for _, request := range call.Requests {
				got.Arguments += request.Arguments + ";"
			}
			wantSame(t, "record", got, c.want)
		})
	}
}

func TestPassingTroubleIsRetriedOutOfSight(t *testing.T) {
	now := time.Now().UTC()
	for name, c := range map[string]struct {
		modeltest.Reply
		wait time.Duration
	}{
		"seconds":   {modeltest.Reply{Status: 429, Header: map[string]string{"Retry-After": "1"}}, time.Second},
		"a date":    {modeltest.Reply{Status: 429, Header: map[string]string{"Date": now.Format(http.TimeFormat), "Retry-After": now.Add(time.Second).Format(http.TimeFormat)}}, time.Second},
		"body hint": {modeltest.Reply{Status: 429, Body: `{"error":{"details":[{"retryDelay":"1s"}]}}`}, time.Second},
		"no hint":   {Reply: modeltest.Reply{Status: 429}},
		"529":       {Reply: modeltest.Reply{Status: 529}},
		"HTML":      {Reply: modeltest.Reply{Status: 502, Body: "<html>"}},
		"in a 200":  {Reply: modeltest.Reply{Error: "oops"}},
		"cut":       {Reply: modeltest.Reply{Cut: true}},
		"an event":  {Reply: modeltest.Reply{Status: 200, Body: "data: {\"error\":\"oops\"}\n\n", Header: map[string]string{"Content-Type": "text/event-stream"}}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newStage(t, setting{}, inTurn(c.Reply, modeltest.Reply{Text: "fine"}))
			s.send(hello("chat", false)).want(t, 200, "fine")
			if call := <-s.charged; len(call.Retried) != 1 || call.Waited < c.wait {
				t.Errorf("recorded %+v", call)
			}
			s.wantEnding("finished")
		})
	}
}

func TestFinalErrorsArePassedOnAndGivenToTheirOwner(t *testing.T) {
	other := request{chatPath, `{"model":"other"}`}
	for name, c := range map[string]struct {
		api string
		request
		status int
		body   string
		tries  int
		ending string
	}{
		"an outage":          {status: 503, body: "<html>", tries: 2, ending: "provider"},
		"a bad request":      {status: 400, body: `{"error":{"message":"no"}}`, ending: "finished"},
		"a changed prefix":   {api: "anthropic", status: 400, body: `{"error":{"type":"invalid_request_error","message":"Invalid signature in thinking block"}}`, ending: "finished"},
		"no signature":       {api: "gemini", status: 400, body: `{"error":{"code":400,"message":"Function call is missing a thought_signature"}}`, ending: "finished"},
		"its own model":      {request: other, status: 404, body: `{"error":{"code":"model_not_found"}}`, ending: "finished"},
		"a forbidden model":  {request: other, status: 403, ending: "finished"},
		"its own path":       {request: request{"/v1/embeddings", `{"model":"m"}`}, status: 404, ending: "finished"},
		"an unserved path":   {request: request{"/v1/embeddings", `{"model":"m"}`}, status: 501, ending: "finished"},
		"the other API":      {request: hello("responses", false), status: 404, ending: "finished"},
		"a lost chain":       {api: "responses", request: request{"/v1/responses", `{"model":"m","previous_response_id":"r"}`}, status: 404, ending: "finished"},
		"a free path":        {request: request{"/v1/models", ""}, status: 500, ending: "finished"},
		"the run's model":    {status: 404, ending: "halted"},
		"a bad key":          {request: other, status: 401, ending: "halted"},
		"Gemini's bad key":   {api: "gemini", request: request{"/v1beta/models/x:generateContent", "{}"}, status: 400, body: `{"error":{"message":"API key not valid"}}`, ending: "halted"},
		"a spent quota":      {request: other, status: 429, body: `{"error":{"type":"insufficient_quota"}}`, ending: "halted"},
		"an unparsable call": {status: 500, body: `{"error":{"message":"Failed to parse tool call"}}`, ending: "invalid_format"},
		"overflow OpenAI":    {status: 400, body: `{"error":{"code":"context_length_exceeded"}}`, ending: "context_limit"},
		"overflow Anthropic": {api: "anthropic", status: 400, body: `{"error":{"message":"prompt is too long"}}`, ending: "context_limit"},
		"overflow Gemini":    {api: "gemini", status: 400, body: `{"error":{"message":"The input token count exceeds the maximum"}}`, ending: "context_limit"},
		"overflow vLLM":      {status: 400, body: `{"message":"maximum context length is 8"}`, ending: "context_limit"},
		"overflow llama.cpp": {status: 400, body: `{"error":{"type":"exceed_context_size_error"}}`, ending: "context_limit"},
		"overflow DashScope": {status: 400, body: `{"error":{"message":"Range of input length"}}`, ending: "context_limit"},
		"overflow GLM":       {status: 400, body: `{"error":{"code":"1261"}}`, ending: "context_limit"},
		"overflow in a 200":  {api: "responses", status: 200, body: `data: {"type":"response.failed","response":{"status":"failed","error":{"code":"context_length_exceeded"}}}` + "\n\n", ending: "context_limit"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if c.path == "" {
				c.request = hello(c.api, false)
			}
			s := newStage(t, speaking(c.api), saying(c.status, c.body))
			got := s.send(c.request)
			got.want(t, c.status, "")
			wantSame(t, "body", got.body, c.body)
			wantSame(t, "asks for no retry", got.header.Get("X-Should-Retry") == "false", c.tries > 1 || c.ending == "halted")
			s.forwarded(max(c.tries, 1))
			s.wantEnding(c.ending)
		})
	}
}

func TestNoResponseIsABadGateway(t *testing.T) {
	s := newStage(t, setting{}, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	s.send(hello("chat", false)).want(t, 502, "after 2 tries")
	s.wantEnding("provider")
}

// midStream returns a stream that has given its first line, and whose provider then goes on with rest.
func midStream(t *testing.T, set setting, rest func(http.ResponseWriter, *http.Request)) (*stage, io.ReadCloser) {
	seen := make(chan struct{})
	s := newStage(t, set, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		saying(200, ": hello\n")(w, r)
		<-seen
		rest(w, r)
	}))
	defer close(seen)
	resp, err := s.open(t.Context(), hello("chat", true)) //nolint:bodyclose // the test's context ends it
	if err != nil {
		t.Fatal(err)
	}
	if _, err := bufio.NewReader(resp.Body).ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	return s, resp.Body
}

func forEver(text string, pause time.Duration) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		for r.Context().Err() == nil {
			flush(w, text)
			time.Sleep(pause)
		}
	}
}

func TestAStreamThatBreaksLooksBroken(t *testing.T) {
	for name, c := range map[string]struct {
		rest    http.HandlerFunc
		timeout string
	}{
		"no end marker":     {rest: func(w http.ResponseWriter, _ *http.Request) { flush(w, chunk(`{"content":"a"}`)) }},
		"comments for ever": {forEver(": wait\n\n", 10*time.Millisecond), "1s"},
		"an endless event":  {rest: forEver(strings.Repeat("x", 1<<20), 0)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, body := midStream(t, setting{Provider: model.Provider{Timeout: c.timeout}}, c.rest)
			if _, err := io.Copy(io.Discard, body); err == nil {
				t.Error("the stream ended as if it were whole")
			}
			s.forwarded(1)
			wantSame(t, "unmetered", (<-s.charged).Spend.Unmetered, 1)
			s.wantEnding("provider")
		})
	}
}

func TestAnErrorEventIsPassedOnAndNotRetried(t *testing.T) {
	const event = "data: {\"error\":{\"message\":\"oops\"}}\n\n"
	s, body := midStream(t, setting{}, func(w http.ResponseWriter, _ *http.Request) { flush(w, event) })
	rest, _ := io.ReadAll(body)
	wantSame(t, "the rest", string(rest), event)
	s.forwarded(1)
	s.wantEnding("provider")
}

func TestAClientThatHangsUpIsStillCharged(t *testing.T) {
	t.Run("the usage comes soon", func(t *testing.T) {
		s, body := midStream(t, setting{}, func(w http.ResponseWriter, _ *http.Request) {
			for range 18 {
				flush(w, chunk(`{"content":"a"}`))
				time.Sleep(time.Millisecond)
			}
			flush(w, stopChunk+usageChunk+done)
		})
		body.Close()
		wantSame(t, "spend", (<-s.charged).Spend, trajectory.Spend{Calls: 1, Usage: trajectory.Usage{Fresh: 7, Output: 3}, Unpriced: 1})
		s.wantEnding("finished")
	})
	t.Run("it comes late, under a limit", func(t *testing.T) {
		t.Parallel()
		s, body := midStream(t, setting{limits: task.Limits{Tokens: 1000}}, func(w http.ResponseWriter, _ *http.Request) {
			time.Sleep(2500 * time.Millisecond)
			flush(w, stopChunk+usageChunk+done)
		})
		body.Close()
		wantSame(t, "usage", (<-s.charged).Spend.Usage, trajectory.Usage{Fresh: 7, Output: 3})
	})
	t.Run("it does not", func(t *testing.T) {
		t.Parallel()
		s, body := midStream(t, setting{}, forEver(chunk(`{"content":"a"}`), 10*time.Millisecond))
		body.Close()
		if call := <-s.charged; call.Spend.UsageKnown() || call.Error != "the agent hung up" || call.Waited > call.Duration {
			t.Errorf("recorded %+v", call)
		}
		s.wantEnding("finished")
	})
}

func TestGivingUpDuringABackOffIsTheProvidersFault(t *testing.T) {
	ctx, giveUp := context.WithCancel(t.Context())
	tries := make(chan struct{}, 1)
	s := newStage(t, setting{}, modeltest.Handler(func(modeltest.Request) modeltest.Reply {
		select {
		case tries <- struct{}{}:
			return modeltest.Reply{Status: 503}
		default:
			giveUp()
			return modeltest.Reply{Delay: time.Hour}
		}
	}))
	_, _ = s.open(ctx, hello("chat", false)) //nolint:bodyclose // there is no response
	if call := <-s.charged; !strings.Contains(call.Error, "HTTP 503") || call.Spend.UsageKnown() {
		t.Errorf("recorded %+v", call)
	}
	s.wantEnding("provider")
}

func TestAClientThatStopsReadingCannotHoldItsTrialOpen(t *testing.T) {
	clogged := make(chan struct{})
	s, _ := midStream(t, setting{}, func(w http.ResponseWriter, r *http.Request) {
		alarm := time.AfterFunc(time.Hour, func() { close(clogged) })
		for r.Context().Err() == nil && alarm.Reset(300*time.Millisecond) {
			flush(w, ": "+strings.Repeat("x", 64<<10)+"\n\n")
		}
	})
	<-clogged
	s.wantEnding("finished")
	wantSame(t, "error", (<-s.charged).Error, "the trial ended first")
}
