package modeltest_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/trialbox/trialbox/internal/model/modeltest"
	"github.com/trialbox/trialbox/internal/trajectory"
)

func TestReplyFromJSON(t *testing.T) {
	var got modeltest.Reply
	err := json.Unmarshal([]byte(`{"calls":[{"name":"bash","arguments":"{}"}],"usage":{"cache_read":3},"delay":"2s","cut":true}`), &got)
	want := modeltest.Reply{
		Calls: []modeltest.Call{{Name: "bash", Arguments: "{}"}}, Usage: &trajectory.Usage{CacheRead: 3}, Delay: 2 * time.Second, Cut: true,
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestRejectsWhatRealServersDo(t *testing.T) {
	handler := modeltest.Handler(func(modeltest.Request) modeltest.Reply { return modeltest.Reply{} })
	for _, tt := range []struct{ path, messages, want string }{
		{"/v1/chat/completions", `{"role":"assistant","tool_calls":[{"id":"a"}]},{"role":"user","content":"so?"}`, "has no result"},
		{"/v1/chat/completions", `{"role":"tool","tool_call_id":"a"}`, "answers no tool call"},
		{"/v1/messages", `{"role":"assistant","content":[{"type":"tool_use","id":"a","input":{}}]}`, "has no result"},
		{"/v1/messages", `{"role":"assistant","content":[{"type":"tool_use","id":"a","input":[]}]}`, "not an object"},
		{"/v1/messages", `{"role":"assistant","content":[{"type":"thinking","thinking":""}]}`, "signature"},
		{"/v1/messages", `{"role":"assistant","content":[]}`, "empty"},
		{"/v1/messages", `{"role":"user","content":" "}`, "blank"},
	} {
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, httptest.NewRequest(http.MethodPost, tt.path, strings.NewReader(`{"max_tokens":1,"messages":[`+tt.messages+`]}`)))
		if response.Code != http.StatusBadRequest || !strings.Contains(response.Body.String(), tt.want) {
			t.Errorf("%s: got %d %s, want 400 with %q", tt.messages, response.Code, response.Body, tt.want)
		}
	}
}

func TestAnswersEachPath(t *testing.T) {
	handler := modeltest.Handler(func(r modeltest.Request) modeltest.Reply {
		return modeltest.Reply{
			Text: fmt.Sprint(r.Turn, r.Results, r.Instruction), Calls: []modeltest.Call{{Name: "f"}}, Usage: &trajectory.Usage{Fresh: 3},
		}
	})
	const (
		hello  = `{"contents":[{"parts":[{"text":"hi"}]}]}`
		result = `{"type":"function_call_output","call_id":"call_4_1","output":[{"text":"ok"}]}`
	)
	for _, tt := range []struct{ request, body, query, want string }{
		{"GET /v1/models", "", "data.0.id", "scripted"},
		{"GET /v1beta/models", "", "models.0.name", "models/scripted"},
		{"POST /v1/messages/count_tokens", `{"a":12}`, "input_tokens", "2"},
		{"POST /v1/responses/input_tokens", `{"a":12}`, "input_tokens", "2"},
		{"POST /v1beta/models/m:countTokens", `{"a":12}`, "totalTokens", "2"},
		{"POST /v1/embeddings", `{"input":["a","b"]}`, "[data.#,data.1.embedding.0,usage.prompt_tokens]", "[2,0.5,3]"},
		{"POST /v1/embeddings", `{"input":"a","encoding_format":"base64"}`, "data.0.embedding", "AAAAPwAAAL8AAAA/AAAAvw=="},
		{"POST /v1beta/models/m:embedContent", `{}`, "[embedding.values.#,usageMetadata.promptTokenCount]", "[4,3]"},
		{"POST /v1beta/models/m:batchEmbedContents", `{"requests":[{},{}]}`, "embeddings.#", "2"},
		{"POST /v1beta/models/m:streamGenerateContent", hello, "@reverse.0.candidates.0.finishReason", "STOP"},
		{"POST /v1beta/models/gemini-2.5-pro:generateContent", hello, "candidates.0.content.parts.1.functionCall", `{"args":{},"name":"f"}`},
		{"POST /v1/responses", `{"input":"hi"}`, "output.0.content.0.text", "0 []hi"},
		{"POST /v1/responses", `{"previous_response_id":"resp_4_ab_1","input":[` + result + `]}`, "output.0.content.0.text", "4 [ok]"},
		{"POST /v1/responses", `{"input":[` + result + `]}`, "error.type", "invalid_request_error"},
		{"POST /v1/responses", `{"input":"hi","tools":[{"type":"custom","name":"f"}]}`, "output.1.type", "custom_tool_call"},
		{"POST /v1/responses", `{"input":[{"type":"additional_tools","tools":[{"type":"custom","name":"f"}]}]}`, "output.1.type", "custom_tool_call"},
	} {
		method, path, _ := strings.Cut(tt.request, " ")
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, httptest.NewRequest(method, path, strings.NewReader(tt.body)))
		if got := gjson.Get(response.Body.String(), tt.query).String(); got != tt.want {
			t.Errorf("%s: %s is %s, want %s, in %s", tt.request, tt.query, got, tt.want, response.Body)
		}
	}
}
