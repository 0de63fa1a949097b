package gateway

import (
	"net/http"

	"github.com/trialbox/trialbox/internal/trial"
)

const (
	mcpPath   = "/mcp"
	toolsPath = "/tools/"
)

func newTools(*trial.Trial) http.Handler { return http.NotFoundHandler() }
