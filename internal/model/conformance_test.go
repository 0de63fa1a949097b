package model_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/tidwall/gjson"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/model/gemini"
	"github.com/trialbox/trialbox/internal/model/modeltest"
	"github.com/trialbox/trialbox/internal/trajectory"
)

// eachForm runs a test that every dialect must pass, with streamed replies and with whole ones.
func eachForm(t *testing.T, test func(t *testing.T, p model.Provider, req model.Request)) {
	for api := range dialects {
		for _, stream := range []string{"true", "false"} {
			req := hello
			req.Sampling.Extra = map[string]json.RawMessage{"stream": json.RawMessage(stream)}
			bubble(t, api+"/stream="+stream, func(t *testing.T) { test(t, model.Provider{API: api, Tries: 1}, req) })
		}
	}
}

func TestDialectHoldsAConversation(t *testing.T) {
	eachForm(t, func(t *testing.T, p model.Provider, req model.Request) {
		usage := trajectory.Usage{Fresh: 5, CacheRead: 7, CacheWrite: 11, Output: 13}
		if p.API == gemini.Name {
			usage.CacheWrite = 0 // it tells of none
		}
		calls := []modeltest.Call{{Name: "bash", Arguments: `{"id":9007199254740993}`}, {Name: "read", Arguments: `{}`}}
		var seen modeltest.Request
		c := connect(t, p, modeltest.Handler(func(r modeltest.Request) modeltest.Reply {
			seen = r
			return modeltest.Reply{Text: "你好 <b>", Reasoning: "hmm", Calls: calls, Usage: &usage}
		}))
		req.System, req.Tools = "be brief", []trajectory.Tool{{Name: "bash"}, {Name: "read"}}
		reply, err := c.Call(t.Context(), req)
		if err != nil {
			t.Fatal(err)
		}
		want := trajectory.ModelCall{
			Model: "p/m", ServedBy: "m", Text: "你好 <b>", Reasoning: "hmm", Finish: trajectory.FinishComplete,
			Requests: []trajectory.ToolRequest{
				{ID: "call_1_1", Name: "bash", Arguments: calls[0].Arguments},
				{ID: "call_1_2", Name: "read", Arguments: "{}"},
			},
			Spend: trajectory.Spend{Calls: 1, Usage: usage, Unpriced: 1},
		}
		if diff := cmp.Diff(want, reply.Record, cmpopts.IgnoreFields(want, "RawUsage", "RawFinish")); diff != "" {
			t.Fatalf("record (-want +got):\n%s", diff)
		}
		if reply.Record.RawUsage == nil || reply.Record.RawFinish == "" {
			t.Errorf("raw usage is %q and raw finish is %q, want both kept", reply.Record.RawUsage, reply.Record.RawFinish)
		}

		results := []trajectory.ToolCall{{ToolRequest: want.Requests[0], Output: "done"}, {ToolRequest: want.Requests[1]}}
		req.Turns = []model.Turn{req.Turns[0], reply.Turn, {Results: results[:1]}}
		_, err = c.Call(t.Context(), req)
		wantProblem(t, err, model.Rejected, "call_1_2", "has no result")

		req.Turns[2].Results = results
		if _, err := c.Call(t.Context(), req); err != nil {
			t.Fatal(err)
		}
		wantSeen := modeltest.Request{
			Model: "m", System: "be brief", Instruction: "hello", LastUser: "hello",
			Turn: 1, Results: []string{"done", ""}, Tools: []string{"bash", "read"},
		}
		if diff := cmp.Diff(wantSeen, seen, cmpopts.IgnoreFields(seen, "Path", "Body", "Header", "Stream")); diff != "" {
			t.Errorf("request (-want +got):\n%s", diff)
		}
		for _, echoed := range []string{"9007199254740993", "hmm"} {
			if !strings.Contains(string(seen.Body), echoed) {
				t.Errorf("%s is not echoed in %s", echoed, seen.Body)
			}
		}
	})
}

func TestDialectMapsFinishes(t *testing.T) {
	eachForm(t, func(t *testing.T, p model.Provider, req model.Request) {
		for sent, want := range map[trajectory.Finish]trajectory.Finish{
			"complete": "complete", "length": "length", "refused": "refused", "bored": "other",
		} {
			reply, err := connect(t, p, inTurn(modeltest.Reply{Finish: sent})).Call(t.Context(), req)
			if err != nil || reply.Record.Finish != want {
				t.Errorf("%s reads as %q, %v; want %q", sent, reply.Record.Finish, err, want)
			}
		}
	})
}

func TestDialectGoesOnAfterSilenceWithNoUsage(t *testing.T) {
	eachForm(t, func(t *testing.T, p model.Provider, req model.Request) {
		c := connect(t, p, inTurn(modeltest.Reply{}))
		for range 2 {
			reply, err := c.Call(t.Context(), req)
			if want := (trajectory.Spend{Calls: 1, Unmetered: 1}); err != nil || reply.Record.Spend != want {
				t.Fatalf("spend is %+v, %v; want %+v", reply.Record.Spend, err, want)
			}
			req.Turns = []model.Turn{req.Turns[0], reply.Turn, {User: ""}}
		}
	})
}

func TestDialectDoesNotTakeA200ForSuccess(t *testing.T) {
	eachForm(t, func(t *testing.T, p model.Provider, req model.Request) {
		for _, broken := range []modeltest.Reply{
			{Text: "half", Cut: true, Usage: &trajectory.Usage{Fresh: 9, Output: 9}},
			{Text: "half", Error: "it broke"},
			{Status: http.StatusOK, Body: "{}"},
			{Status: http.StatusOK},
		} {
			reply, err := connect(t, p, inTurn(broken)).Call(t.Context(), req)
			wantProblem(t, err, model.Unavailable, broken.Error)
			if r := reply.Record; r.Spend.UsageKnown() || r.Error != err.Error() || r.Finish != "" || r.Text != "" {
				t.Errorf("record of %+v is %+v", broken, r)
			}
		}
	})
}

func TestDialectKeepsBrokenArgumentsButDoesNotEchoThem(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		for _, arguments := range []string{`{"command": "l`, `[1]`, `"ls"`, " "} {
			c := connect(t, model.Provider{API: api}, inTurn(modeltest.Reply{Calls: []modeltest.Call{{Name: "bash", Arguments: arguments}}}))
			reply, err := c.Call(t.Context(), hello)
			if api == gemini.Name { // its server parses the arguments
				wantProblem(t, err, model.Unparsable, "MALFORMED_FUNCTION_CALL")
				continue
			}
			if err != nil || reply.Record.Requests[0].Arguments != arguments {
				t.Fatalf("%s reads as %+v, %v", arguments, reply.Record.Requests, err)
			}
			if !strings.Contains(string(reply.Turn.Model), "{}") {
				t.Errorf("%s is echoed as %s", arguments, reply.Turn.Model)
			}
		}
	})
}

func TestDialectTakesACallWithNoArguments(t *testing.T) {
	eachForm(t, func(t *testing.T, p model.Provider, req model.Request) {
		c := connect(t, p, inTurn(modeltest.Reply{Calls: []modeltest.Call{{Name: "look"}}}))
		reply, err := c.Call(t.Context(), req)
		requests := reply.Record.Requests
		if err != nil || len(requests) != 1 || requests[0].Arguments != "" && requests[0].Arguments != "{}" {
			t.Fatalf("got %+v, %v", requests, err)
		}
		req.Turns = []model.Turn{req.Turns[0], reply.Turn, {Results: []trajectory.ToolCall{{ToolRequest: requests[0]}}}}
		if _, err := c.Call(t.Context(), req); err != nil {
			t.Error(err)
		}
	})
}

func TestSignedTurnsGoBackOnlyAsTheyCame(t *testing.T) {
	replace := func(old, with string) func(*model.Request) {
		return func(r *model.Request) {
			r.Turns[1].Model = []byte(strings.ReplaceAll(string(r.Turns[1].Model), old, with))
		}
	}
	for name, tt := range map[string]struct {
		api    string
		change func(*model.Request)
		want   string
	}{
		"another system prompt":  {"anthropic", func(r *model.Request) { r.System = "be bold" }, "has changed"},
		"another tool":           {"anthropic", func(r *model.Request) { r.Tools = []trajectory.Tool{{Name: "g"}} }, "has changed"},
		"another first message":  {"anthropic", func(r *model.Request) { r.Turns[0].User = "bye" }, "has changed"},
		"no signature":           {"anthropic", replace(`"signature"`, `"x"`), "signature"},
		"no thought signature":   {"gemini", replace("thoughtSignature", "x"), "thought_signature"},
		"no encrypted reasoning": {"responses", replace("encrypted_content", "x"), "encrypted_content"},
	} {
		bubble(t, name, func(t *testing.T) {
			c := connect(t, model.Provider{API: tt.api}, inTurn(modeltest.Reply{Reasoning: "hmm", Calls: []modeltest.Call{{Name: "f"}}}))
			req := model.Request{System: "be brief", Tools: []trajectory.Tool{{Name: "f"}}, Turns: []model.Turn{{User: "hello"}}}
			for range 4 { // enough for the cache breakpoints to move on
				reply, err := c.Call(t.Context(), req)
				if err != nil {
					t.Fatal(err)
				}
				req.Turns = append(req.Turns, reply.Turn, model.Turn{Results: []trajectory.ToolCall{{ToolRequest: reply.Record.Requests[0]}}})
			}
			tt.change(&req)
			_, err := c.Call(t.Context(), req)
			wantProblem(t, err, model.Rejected, tt.want)
		})
	}
}

func TestDialectWaitsOutRefusals(t *testing.T) {
	const backOff = 500 * time.Millisecond
	eachAPI(t, func(t *testing.T, api string) {
		date := env{"Date": "Mon, 01 Jun 2026 10:00:00 GMT", "Retry-After": "Mon, 01 Jun 2026 10:00:05 GMT"}
		for _, tt := range []struct {
			refusal modeltest.Reply
			want    time.Duration
		}{
			{throttle("7"), 7 * time.Second},
			{modeltest.Reply{Status: 429, Header: date}, 5 * time.Second},
			{modeltest.Reply{Status: 429, Body: `{"error":{"code":429,"details":[{"retryDelay":"20s"}]}}`}, 20 * time.Second},
			{modeltest.Reply{Status: 429}, backOff},
			{modeltest.Reply{Status: 529, Body: `{"error":{"type":"overloaded_error"}}`}, backOff},
			{modeltest.Reply{Status: 502, Header: env{"Content-Type": "text/html"}, Body: "<h1>Bad Gateway</h1>"}, backOff},
		} {
			reply, err := connect(t, model.Provider{API: api}, inTurn(tt.refusal, answer)).Call(t.Context(), hello)
			if got := reply.Record.Waited; err != nil || got > tt.want || got < tt.want-backOff/4 {
				t.Errorf("%+v: waited %v, %v; want %v", tt.refusal, got, err, tt.want)
			}
		}
	})
}

// A router passes on the wording of whichever server is behind it.
func TestDialectKnowsEveryServersOverflow(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		for _, fields := range []string{
			`"code":"context_length_exceeded"`,
			`"message":"prompt is too long: 9 tokens > 8 maximum"`,
			`"status":"INVALID_ARGUMENT","message":"The input token count (9) exceeds the maximum number of tokens allowed (8)."`,
			`"message":"This model's maximum context length is 8 tokens"`,
			`"code":400,"type":"exceed_context_size_error"`,
			`"message":"Range of input length should be [1, 8]"`,
		} {
			refusal := modeltest.Reply{Status: http.StatusBadRequest, Body: `{"error":{` + fields + `}}`}
			_, err := connect(t, model.Provider{API: api}, inTurn(refusal, answer)).Call(t.Context(), hello)
			wantProblem(t, err, model.Overflow)
		}
	})
}

func TestDialectSendsOnlyTheParametersThatAreSet(t *testing.T) {
	for api, dialect := range dialects {
		if api == gemini.Name {
			continue // it has other fields, and a test of its own
		}
		fields := func(s model.Sampling) string {
			message, err := dialect.Encode(model.Target{Model: "m"}, model.Request{Turns: hello.Turns, Sampling: s})
			if err != nil {
				return err.Error()
			}
			return gjson.GetBytes(message.Body, "{stream,temperature,top_p,tools,system,instructions,seed}").Raw
		}
		for want, sampling := range map[string]model.Sampling{
			`{"stream":true}`: {},
			`{"stream":true,"temperature":0,"top_p":0.5}`:                       {Temperature: new(0.0), TopP: new(0.5)},
			`{"seed":9007199254740993}`:                                         {Extra: map[string]json.RawMessage{"seed": []byte("9007199254740993"), "stream": []byte("null")}},
			`extra cannot set "model", which holds the conversation; remove it`: {Extra: map[string]json.RawMessage{"model": []byte(`"x"`)}},
		} {
			if got := fields(sampling); got != want {
				t.Errorf("%s: got %s, want %s", api, got, want)
			}
		}
	}
}

// recorded returns the stream in which the scripted server gives a reply.
func recorded(t testing.TB, dialect model.Dialect, reply modeltest.Reply) string {
	message, err := dialect.Encode(model.Target{Model: "m"}, hello)
	if err != nil {
		t.Fatal(err)
	}
	response := httptest.NewRecorder()
	inTurn(reply).ServeHTTP(response, httptest.NewRequest(http.MethodPost, "/"+message.Path, strings.NewReader(string(message.Body))))
	return response.Body.String()
}

func TestDialectReadsAnyFraming(t *testing.T) {
	for api, dialect := range dialects {
		text := "你好" + strings.Repeat("x", 2<<20) // two events of 1 MB
		clean := recorded(t, dialect, modeltest.Reply{Text: text})
		for name, stream := range map[string]string{
			"clean":           clean,
			"CRLF and a BOM":  "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
			"comments":        strings.ReplaceAll(clean, "\n\n", "\n\n: busy\n\n\n"),
			"unknown events":  "event: ping\n\nevent: news\ndata: {\"type\":\"news\"}\n\n" + clean,
			"multi-line data": strings.ReplaceAll(clean, "data: {", "data: {\ndata:"),
			"no last newline": strings.TrimSpace(clean),
		} {
			// Only the first character of the text comes a byte at a time, to keep this quick.
			split := strings.Index(stream, "好")
			body := io.MultiReader(iotest.OneByteReader(strings.NewReader(stream[:split])), strings.NewReader(stream[split:]))
			if reading, err := dialect.Read(body, true); err != nil || reading.Text != text {
				t.Errorf("%s, %s: got %d bytes of text, %v; want %d", api, name, len(reading.Text), err, len(text))
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, dialect := range dialects {
		f.Add(recorded(f, dialect, modeltest.Reply{Error: "broken"}))
		f.Add(recorded(f, dialect, modeltest.Reply{
			Text: "a", Reasoning: "b", Calls: []modeltest.Call{{Name: "c", Arguments: `{"d":1}`}}, Usage: &trajectory.Usage{Fresh: 1, Output: 2},
		}))
	}
	f.Add(`{"choices":[{"message":{"content":[{"text":"a"}],"x":[1,{"index":0}],"tool_calls":[{"function":{"arguments":{}}}]}}],"usage":{"cost":1}}`)
	f.Add(`{"content":[{"type":"tool_use","input":{}},{"type":"text","text":"a"}],"usage":{"input_tokens":1}}`)
	f.Add(`{"output":[{"type":"function_call","arguments":"["},{"type":"shell_call","call_id":"a","action":{}},7],"usage":{"input_tokens":1}}`)
	f.Add(`[{"candidates":[{"content":{"parts":[{"text":"a"},{"text":"b"},{"functionCall":{"args":[]}}]},"finishReason":"STOP"}]}]`)
	f.Fuzz(func(t *testing.T, body string) {
		for api, dialect := range dialects {
			for _, stream := range []bool{true, false} {
				reading, err := dialect.Read(strings.NewReader(body), stream)
				if u := reading.Meter.Usage; min(u.Fresh, u.CacheRead, u.CacheWrite, u.CacheWriteLong, u.Output, u.Output-u.Reasoning) < 0 {
					t.Errorf("%s: impossible usage %+v", api, u)
				}
				if _, err := json.Marshal(reading); err != nil {
					t.Errorf("%s: the reading cannot be recorded: %v", api, err)
				}
				if err == nil && !json.Valid(reading.Turn) {
					t.Errorf("%s: the turn cannot be sent back: %s", api, reading.Turn)
				}
			}
		}
	})
}

// BenchmarkCall times a call halfway through the reference job, with the scripted server's share included.
func BenchmarkCall(b *testing.B) {
	for api := range dialects {
		b.Run(api, func(b *testing.B) {
			server := httptest.NewServer(inTurn(modeltest.Reply{
				Calls: []modeltest.Call{{Name: "bash", Arguments: `{"command":"echo 1 >> out.txt"}`}},
				Usage: &trajectory.Usage{Fresh: 100, Output: 10},
			}))
			defer server.Close()
			c := client(b, newCatalog(providers{"p": {API: api, BaseURL: server.URL}}, nil), "p/m")
			req := model.Request{System: strings.Repeat("Be brief. ", 50), Turns: []model.Turn{{User: "hello"}}}
			for i := range 4 {
				req.Tools = append(req.Tools, trajectory.Tool{Name: fmt.Sprint("tool", i), Description: strings.Repeat("It works. ", 25)})
			}
			call := func() model.Reply {
				reply, err := c.Call(b.Context(), req)
				if err != nil {
					b.Fatal(err)
				}
				return reply
			}
			for range 5 {
				reply := call()
				req.Turns = append(req.Turns, reply.Turn, model.Turn{Results: []trajectory.ToolCall{{ToolRequest: reply.Record.Requests[0]}}})
			}
			for b.Loop() {
				call()
			}
		})
	}
}
