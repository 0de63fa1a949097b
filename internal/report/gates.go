package report

import "github.com/trialbox/trialbox/internal/analysis"

func (p *page) gates(analysis.Summary) {}
