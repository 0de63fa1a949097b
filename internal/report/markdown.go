package report

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/trialbox/trialbox/internal/analysis"
	"github.com/trialbox/trialbox/internal/store"
	"github.com/trialbox/trialbox/internal/trial"
)

// Markdown writes a run's results as a comment for a pull request: what they decide first, and the long parts folded.
func Markdown(w io.Writer, s analysis.Summary) error {
	var c comment
	c.block("## Trialbox: " + headline(s))
	c.gates(s.Gates)
	c.results(s.Agents)
	c.list(len(s.Warnings), func(i int) string { return "⚠️ " + prose(s.Warnings[i]) })
	c.trials(s, "Failed trials", trial.Failed)
	c.trials(s, "Errored trials", trial.Errored)
	_, err := fmt.Fprintf(w, "%sRun %s of %s: %s. Intervals are 95%%.\n",
		&c, code(s.Run.ID), code(strings.Join(suites(s), ", ")), Size(s.Run.Plan, len(s.Tasks)))
	return err
}

// headline follows the precedence of exit statuses.
func headline(s analysis.Summary) string {
	count := func(status analysis.GateStatus) int {
		return len(slices.DeleteFunc(slices.Clone(s.Gates), func(g analysis.Gate) bool { return g.Status != status }))
	}
	switch failed, unsettled := count(analysis.GateFailed), count(analysis.GateInconclusive); {
	case !s.Complete():
		return fmt.Sprintf("incomplete, with %d of %d trials scored", s.Scored, s.Planned)
	case failed > 0:
		return fmt.Sprintf("%d of %d gates failed", failed, len(s.Gates))
	case unsettled > 0:
		return fmt.Sprintf("%d of %d gates inconclusive", unsettled, len(s.Gates))
	case len(s.Gates) > 0:
		return "every gate passed"
	default:
		return fmt.Sprintf("%d of %d trials passed", s.Passed, s.Planned)
	}
}

func (c *comment) gates(all []analysis.Gate) {
	// Those that block come first, so that they are never the ones cut.
	gates := slices.Concat(
		slices.DeleteFunc(slices.Clone(all), func(g analysis.Gate) bool { return !g.Blocks }),
		slices.DeleteFunc(slices.Clone(all), func(g analysis.Gate) bool { return g.Blocks }))
	c.list(len(gates), func(i int) string {
		g, sign := gates[i], "✅"
		if g.Blocks {
			sign = "❌"
		} else if g.Status == analysis.GateInconclusive {
			sign = "❔"
		}
		item := fmt.Sprintf("%s **%s %s** for %s: %s", sign, g.Kind, g.Status, code(g.Agent), prose(g.Reason))
		for _, note := range g.Notes {
			item += "\n  - " + prose(note)
		}
		return item
	})
}

func (c *comment) results(agents []analysis.Agent) {
	header := []string{"Agent", "Pass rate", "Score", "Passed", "Scored", "Errored", "Planned", "Cost", "Median time (95th percentile)"}
	c.table(header, len(agents), func(i int) []string {
		a := agents[i]
		return []string{
			code(a.Name), unstyled(rateEstimate(a.PassRate)), unstyled(scoreEstimate(a.Score)),
			strconv.Itoa(a.Passed), strconv.Itoa(a.Scored), strconv.Itoa(a.Errored), strconv.Itoa(a.Planned),
			Cost(a.Spend), unstyled(spread(a.Seconds, seconds)),
		}
	})
}

func unstyled(s string) string { return strings.TrimSpace(ansi.Strip(s)) }

func (c *comment) trials(s analysis.Summary, title string, outcome trial.Outcome) {
	all := withOutcome(s.Trials, outcome)
	c.foldedTable(title, []string{"Trial", "Task", "Agent", "Attempt", "Reason"}, len(all), func(i int) []string {
		t := all[i]
		return []string{code(t.ID), code(s.Labels[t.Task]), code(t.Agent), strconv.Itoa(t.Attempt), code(t.Reason)}
	})
}

// withOutcome puts every first attempt before any second, so that one task cannot fill a list.
func withOutcome(trials []store.Trial, outcome trial.Outcome) []*store.Trial {
	var all []*store.Trial
	for i := range trials {
		if trials[i].Outcome == outcome {
			all = append(all, &trials[i])
		}
	}
	slices.SortStableFunc(all, func(a, b *store.Trial) int { return a.Attempt - b.Attempt })
	return all
}
