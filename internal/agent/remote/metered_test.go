package remote_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/trialbox/trialbox/internal/model/modeltest"
	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/trial"
)

func TestServiceThatPassesItsTokenOnIsMeteredAndLimited(t *testing.T) {
	provider := httptest.NewServer(modeltest.Handler(func(req modeltest.Request) modeltest.Reply {
		return modeltest.Reply{Text: []string{"Which?", "done"}[req.Turn], Usage: &trajectory.Usage{Fresh: 100, Output: 10}}
	}))
	defer provider.Close()
	t.Setenv("OPENAI_BASE_URL", provider.URL+"/v1")
	t.Setenv("OPENAI_API_KEY", "unused")
	service := serve(t, func(w http.ResponseWriter, r *http.Request) {
		req, _ := http.NewRequestWithContext(r.Context(), http.MethodPost, r.Header.Get("Trialbox-Gateway")+"/v1/chat/completions", r.Body)
		req.Header.Set("Authorization", "Bearer "+r.Header.Get("Trialbox-Token"))
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		defer resp.Body.Close()
		w.WriteHeader(resp.StatusCode)
		_, _ = io.Copy(w, resp.Body)
	})
	const settings = `{"url": "$URL/chat/completions", "request": {"model": "gpt-5-mini", "messages": "{{messages}}"}}`

	spec := asking("Cancel it.", "Order 7.")
	got := play(t, settings, service.URL, spec)
	wantPassed(t, got)
	if got.Steps != 2 || !got.Spend.UsageKnown() || got.Spend.Usage.Total() != 220 {
		t.Errorf("%d steps and spend %+v; want 2, and 220 tokens", got.Steps, got.Spend)
	}

	spec.Limits.Tokens = 100
	if got := play(t, settings, service.URL, spec); got.Outcome != trial.Failed || got.Stop != trajectory.TokenLimit {
		t.Errorf("the trial %s as %q, want it to reach its token limit: %s", got.Outcome, got.Stop, got.Reason)
	}
}
