package model_test

import (
	"net/http"
	"testing"
	"testing/synctest"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/model/modeltest"
)

func TestConnectionsToLlamaCppAreNotUsedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const calls = 3
		reply := inTurn(modeltest.Reply{Text: "hi"})
		catalog := newCatalog(providers{"p": model.Provider{BaseURL: "http://models.test"}}, nil)
		server := serve(t, catalog, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			// As build 9222 sent them, on a connection that it closed after the reply.
			w.Header().Set("Keep-Alive", "timeout=5, max=100")
			w.Header().Set("Server", "llama.cpp")
			reply.ServeHTTP(w, r)
		}))
		for range calls {
			if _, err := client(t, catalog, "p/m").Call(t.Context(), hello); err != nil {
				t.Fatal(err)
			}
			synctest.Wait()
		}
		if got := server.dials.Load(); got != calls {
			t.Errorf("%d calls used %d connections, want one each", calls, got)
		}
	})
}
