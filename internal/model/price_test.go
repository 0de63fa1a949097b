package model_test

import (
	"math"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/model/anthropic"
	"github.com/trialbox/trialbox/internal/model/gemini"
	"github.com/trialbox/trialbox/internal/model/modeltest"
	"github.com/trialbox/trialbox/internal/trajectory"
)

func near(a, b float64) bool { return math.Abs(a-b) < 1e-9 }

func priced(api string) model.Provider {
	return model.Provider{API: api, Prices: map[string]model.Price{
		"m": {Input: new(2.0), CacheWrite: new(2.5), CacheRead: new(0.2), Output: new(10.0)},
	}}
}

func TestCostIsTheSameInEveryAPI(t *testing.T) {
	eachAPI(t, func(t *testing.T, api string) {
		usage := trajectory.Usage{Fresh: 100, CacheWrite: 1000, CacheRead: 2000, Output: 50}
		want := 0.0036
		if api == gemini.Name {
			want = 0.0031 // it tells of no cache writes
		}
		reply, err := connect(t, priced(api), inTurn(modeltest.Reply{Usage: &usage})).Call(t.Context(), hello)
		if s := reply.Record.Spend; err != nil || !near(s.USD, want) || s.Usage.Input() != 3100 || !s.CostKnown() {
			t.Errorf("spend is %+v, %v; want $%v and 3100 input tokens", s, err, want)
		}
	})
}

func TestFreeIsNotUnknown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		catalog := newCatalog(providers{"ollama": {Prices: map[string]model.Price{"free": {Input: new(0.0), Output: new(0.0)}}}}, nil)
		serve(t, catalog, inTurn(answer))
		for name, known := range map[string]bool{"ollama/free": true, "ollama/other": false} {
			c := client(t, catalog, name)
			reply, err := c.Call(t.Context(), hello)
			if s := reply.Record.Spend; err != nil || c.Priced() != known || s.CostKnown() != known || s.USD != 0 {
				t.Errorf("%s: priced is %t and spend is %+v, %v; want known to be %t", name, c.Priced(), s, err, known)
			}
		}
	})
}

func TestSpendCoversEveryTry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cut := answer
		cut.Cut = true // its first event has told of 10 tokens in and 1 out
		reply, err := connect(t, priced(anthropic.Name), inTurn(cut, throttle("1"), answer)).Call(t.Context(), hello)
		s := reply.Record.Spend
		if err != nil || s.Calls != 1 || s.Usage != (trajectory.Usage{Fresh: 20, Output: 3}) || s.Unmetered != 1 || !near(s.USD, 70e-6) {
			t.Errorf("spend is %+v, %v", s, err)
		}

		unparsable := modeltest.Reply{Status: http.StatusInternalServerError, Body: "Failed to parse input at pos 3"}
		reply, err = connect(t, model.Provider{}, inTurn(unparsable, answer)).Call(t.Context(), hello)
		wantProblem(t, err, model.Unparsable)
		if reply.Record.Spend.UsageKnown() {
			t.Error("output that the server could not parse counts as no usage")
		}
	})
}

func TestReportedCostWins(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		body := `{"choices":[{"message":{}}],"usage":{"prompt_tokens":5,"cost":0.25}}`
		reply, err := connect(t, priced(""), inTurn(modeltest.Reply{Status: http.StatusOK, Body: body})).Call(t.Context(), hello)
		if s := reply.Record.Spend; err != nil || s.USD != 0.25 || !s.CostKnown() {
			t.Errorf("spend is %+v, %v; want $0.25", s, err)
		}
	})
}

func TestTablePrices(t *testing.T) {
	catalog := newCatalog(providers{
		"work": {BaseURL: "https://api.openai.com/v1"},
		"own":  {BaseURL: "http://x.test"},
		"glm":  {Prices: map[string]model.Price{"*": {Input: new(1.0), Output: new(2.0)}}},
	}, env{"OPENAI_BASE_URL": "http://proxy.test", "ANTHROPIC_API_KEY": "k", "DEEPSEEK_API_KEY": "k", "ZAI_API_KEY": "k", "OPENROUTER_API_KEY": "k", "GEMINI_API_KEY": "k"})
	const million = 1_000_000
	for _, tt := range []struct {
		name  string
		usage trajectory.Usage
		at    string
		want  float64
	}{
		{"openai/GPT-4o", trajectory.Usage{Fresh: million, CacheRead: million, Output: million}, "2026-10-01 12:00", 13.75},
		{"work/gpt-4o-20240806", trajectory.Usage{CacheWrite: million}, "2026-10-01 12:00", 2.5},
		{"anthropic/claude-opus-4-6", trajectory.Usage{CacheWriteLong: 200_000}, "2026-03-12 23:59", 2},
		{"anthropic/claude-opus-4-6", trajectory.Usage{CacheRead: 200_000, Fresh: 100_000, Output: million}, "2026-03-12 23:59", 0.2 + 1 + 37.5},
		{"anthropic/claude-opus-4-6", trajectory.Usage{Fresh: million}, "2026-03-13 00:00", 5},
		{"deepseek/deepseek-chat", trajectory.Usage{Output: million}, "2026-10-01 00:30", 1.1},
		{"deepseek/deepseek-chat", trajectory.Usage{Output: million}, "2026-10-01 16:30", 0.55},
		{"openai/text-embedding-3-small", trajectory.Usage{Fresh: million}, "2026-10-01 12:00", 0.02},
		{"gemini/gemini-embedding-001", trajectory.Usage{Fresh: million}, "2026-10-01 12:00", 0.15},
		{"gemini/models/gemini-2.5-pro", trajectory.Usage{Fresh: million, Output: million}, "2026-10-01 12:00", 17.5},
		{"gemini/gemini-2.5-pro-tts", trajectory.Usage{Output: million}, "2026-10-01 12:00", 20},
		{"glm/glm-5.2", trajectory.Usage{CacheWriteLong: million, Output: million}, "2026-10-01 12:00", 3},
	} {
		at, _ := time.Parse("2006-01-02 15:04", tt.at)
		if got := client(t, catalog, tt.name).Cost(tt.usage, at); !near(got, tt.want) {
			t.Errorf("%s at %s: %+v costs %v, want %v", tt.name, tt.at, tt.usage, got, tt.want)
		}
	}
	for name, want := range map[string]bool{"openai/llama": false, "own/gpt-4o": false, "openrouter/not/listed": true} {
		if got := client(t, catalog, name).Priced(); got != want {
			t.Errorf("%s: priced is %t, want %t", name, got, want)
		}
	}
}
