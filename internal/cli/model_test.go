package cli_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/trialbox/trialbox/internal/model/modeltest"
)

// A rule answers the requests whose model, system prompt or instruction contains When.
type rule struct {
	When    string            `json:"when"`
	Times   int               `json:"times"`   // how many requests it answers; 0 for all
	Replies []modeltest.Reply `json:"replies"` // by turn; the last one repeats

	used int
}

// model FILE serves the rules in a JSON file, of which the first that fits answers, and points the
// providers' variables and $MODEL_URL at them. Request N is saved as request-N.json.
func serveModel(ts *testscript.TestScript, _ bool, args []string) {
	var rules []*rule
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &rules))
	var mu sync.Mutex
	requests, saveAs := 0, ts.MkAbs("request-")
	server := httptest.NewServer(modeltest.Handler(func(req modeltest.Request) modeltest.Reply {
		mu.Lock()
		defer mu.Unlock()
		requests++
		if err := os.WriteFile(fmt.Sprint(saveAs, requests, ".json"), req.Body, 0o666); err != nil {
			return modeltest.Reply{Status: http.StatusBadRequest, Body: err.Error()}
		}
		for _, r := range rules {
			if strings.Contains(req.Model+"\n"+req.System+"\n"+req.Instruction, r.When) && (r.Times == 0 || r.used < r.Times) {
				r.used++
				return r.Replies[min(req.Turn, len(r.Replies)-1)]
			}
		}
		return modeltest.Reply{Status: http.StatusBadRequest, Body: "no rule fits"}
	}))
	ts.Defer(server.Close)
	ts.Setenv("MODEL_URL", server.URL)
	ts.Setenv("OPENAI_BASE_URL", server.URL+"/v1")
	ts.Setenv("ANTHROPIC_BASE_URL", server.URL)
}
