package gateway

import (
	"net/http"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/trial"
)

func newModels(*model.Catalog, *trial.Trial, string) http.Handler { return http.NotFoundHandler() }
