package report

import (
	"fmt"

	"github.com/trialbox/trialbox/internal/analysis"
)

// recoveryRows gives each agent a row for all its faults and, if they are of several kinds, one for each kind.
func recoveryRows(all []analysis.AgentRecovery, agentCell func(string) string) (rows [][]string) {
	add := func(agent, kind string, r analysis.Recovery) {
		recovered := ""
		if r.Faults > 0 {
			recovered = fmt.Sprintf("%d of %d", r.Recovered, r.Faults)
		}
		rows = append(rows, []string{agent, kind, rateEstimate(r.PassRate), fmt.Sprintf("%d of %d", r.Passed, r.Trials), rateEstimate(r.RecoveryRate), recovered})
	}
	for _, a := range all {
		agent := agentCell(a.Agent)
		if len(a.Kinds) > 1 {
			add(agent, "any", a.Recovery)
			agent = ""
		}
		for _, k := range a.Kinds {
			add(agent, string(k.Kind), k.Recovery)
		}
	}
	return rows
}

func (p *page) recovery(all []analysis.AgentRecovery) {
	if len(all) == 0 {
		return
	}
	t := table{header: []string{"agent", "fault", "passed", "trials", "recovered", "faults"}, right: []int{3, 5}, names: []int{0}}
	for _, row := range recoveryRows(all, name) {
		t.add(row...)
	}
	p.heading("Recovery", "where an injected fault fired, with 95% intervals")
	p.table(&t)
}

func (c *comment) recovery(all []analysis.AgentRecovery) {
	rows := recoveryRows(all, code)
	if len(rows) == 0 {
		return
	}
	c.block("### Recovery from injected faults")
	c.table([]string{"Agent", "Fault", "Passed", "Trials", "Recovered", "Faults"}, len(rows), func(i int) []string {
		cells := rows[i][:1:1]
		for _, cell := range rows[i][1:] {
			cells = append(cells, unstyled(cell))
		}
		return cells
	})
}
