package modeltest_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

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
