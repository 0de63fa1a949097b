package cli

import "github.com/trialbox/trialbox/internal/run"

func (a *app) schedule(*run.Runner) error { return nil }
