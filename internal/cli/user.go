package cli

import (
	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/run"
)

// seatUser gives a run the model that plays its counterparts.
func (a *app) seatUser(*run.Runner, *model.Catalog) error { return nil }
