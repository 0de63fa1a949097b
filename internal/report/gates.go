package report

import (
	"fmt"
	"math"

	"github.com/trialbox/trialbox/internal/analysis"
	"github.com/trialbox/trialbox/internal/plain"
	"github.com/trialbox/trialbox/internal/stats"
)

// gates writes what the run was asked to settle: its decision and its gates.
func (p *page) gates(s analysis.Summary) {
	if d := s.Decision; d != nil {
		p.heading("Decision", "with 95% bounds that hold whenever the run stops")
		p.paragraph(indent, decision(d))
	}
	if len(s.Gates) > 0 {
		p.heading("Gates", "")
	}
	for _, g := range s.Gates {
		p.line(indent + gateStatus(g) + "  " + bold(string(g.Kind)) + "  " + name(g.Agent))
		p.paragraph(indent+indent, g.Reason)
		for _, note := range g.Notes {
			p.paragraph(indent+indent, note)
		}
	}
}

func gateStatus(g analysis.Gate) string {
	switch {
	case g.Status == analysis.GatePassed:
		return green("✓ passed")
	case g.Status == analysis.GateFailed:
		return red("✗ failed")
	case g.Blocks:
		return red("? inconclusive, which blocks")
	}
	return yellow("? inconclusive")
}

// decision says in plain sentences who is better, and what stopping saved.
func decision(d *analysis.Decision) string {
	a, b := name(d.Baseline), name(d.Candidate)
	after := fmt.Sprintf("after %d of %s", d.Tasks, plain.Count(d.OfTasks, "task"))
	down, up := func(x float64) float64 { return math.Floor(1000*x) / 10 }, func(x float64) float64 { return math.Ceil(1000*x) / 10 }
	const decided = "%s is better than %s, by %.1f to %.1f points of pass rate; that was settled %s."
	var text string
	switch d.Verdict {
	case stats.Better:
		text = fmt.Sprintf(decided, b, a, down(d.Low), up(d.High), after)
	case stats.Worse:
		text = fmt.Sprintf(decided, a, b, down(-d.High), up(-d.Low), after)
	default:
		text = fmt.Sprintf("Not decided %s: %s may be from %.1f points behind %s to %.1f ahead.", after, b, up(-d.Low), a, up(d.High))
	}
	if d.SavedTrials == 0 || d.Verdict == stats.Inconclusive {
		return text
	}
	text += " Stopping saved " + plain.Count(d.SavedTrials, "trial")
	if d.SavedUSD != nil && *d.SavedUSD > 0 {
		text += ", or about " + Money(*d.SavedUSD)
	}
	return text + "."
}
