package report

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/trialbox/trialbox/internal/analysis"
	"github.com/trialbox/trialbox/internal/stats"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
)

// rivals is a run of 28 tasks with two attempts, by a dear agent, a cheap one, and one with no price.
func rivals(t *testing.T) *fixture {
	var ids []string
	for i := range 28 {
		ids = append(ids, fmt.Sprint("ticket-", i+1))
	}
	f := newFixture(t, 2, ids, task.Agent{Name: "dear"}, task.Agent{Name: "cheap"}, task.Agent{Name: "local"})
	f.record("dear", strings.Repeat("pp pp pp pp ff hf pf ", 4), trajectory.Spend{Calls: 1, USD: 0.25})
	f.record("cheap", strings.Repeat("pf ", 28), trajectory.Spend{Calls: 1, USD: 0.0625})
	f.record("local", strings.Repeat("ff ", 27)+"fe", trajectory.Spend{Calls: 1, Unpriced: 1})
	return f
}

func TestComparison(t *testing.T) {
	f := rivals(t)
	s := f.summary()
	d := must(analysis.Compare(s.Side(1), s.Side(0), analysis.DefaultMargin))
	golden(t, "compare.txt", f.steady(screen(t, func(w io.Writer) error { return Comparison(w, d) })))
}

func TestVerdictsOfSeveralAgents(t *testing.T) {
	var p page
	p.verdicts(rivals(t).summary())
	golden(t, "ranking.txt", screen(t, p.writeTo))
}

func TestAnIntervalThatExcludesZeroNeverShowsIt(t *testing.T) {
	got := pointsEstimate(stats.Estimate{Value: 0.1, Low: 0.0001, High: 0.2, N: 30})
	if !strings.Contains(got, "(+0.1 to +20)") {
		t.Errorf("got %q", got)
	}
}
