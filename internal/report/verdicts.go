package report

import "github.com/trialbox/trialbox/internal/analysis"

func (p *page) verdicts(analysis.Summary) {}
