package report

import (
	"io"
	"strings"
	"testing"

	"github.com/trialbox/trialbox/internal/analysis"
	"github.com/trialbox/trialbox/internal/store"
	"github.com/trialbox/trialbox/internal/trajectory"
)

func TestTheSimulatedUsersSpendIsShownApart(t *testing.T) {
	run := store.Run{Plan: store.Plan{User: "openai/player"}}
	s := analysis.Summarize(run, nil, nil, map[string]trajectory.Spend{store.UserAccount: {Calls: 2, USD: 1.5}})
	if text := screen(t, func(w io.Writer) error { return Text(w, s) }); !strings.Contains(text, "the simulated user, counted apart: 2 calls, cost $1.50") {
		t.Errorf("got:\n%s", text)
	}
	if doc := newRunDoc(s); *doc.User.Model != "openai/player" || doc.User.KnownUSD != 1.5 || doc.Judge != nil {
		t.Errorf("the user is %+v, and the judge %+v", doc.User, doc.Judge)
	}
}
