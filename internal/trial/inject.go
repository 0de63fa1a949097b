package trial

import (
	"net/http"

	"github.com/trialbox/trialbox/internal/service"
	"github.com/trialbox/trialbox/internal/tool"
)

type injector struct{}

func (t *Trial) newInjector() *injector { return &injector{} }

// Tools wraps the tools. Each has its service's name in owners, or "" if it is the sandbox's.
func (*injector) Tools(tools []tool.Tool, _ []string) ([]tool.Tool, error) { return tools, nil }

func (*injector) Handler(_ string, endpoint service.Endpoint) http.Handler { return endpoint.Handler }

func (*injector) Guard(_, _ string, do func() error) error { return do() }

// changeWorld makes the changes that are due after the steps so far.
func (t *Trial) changeWorld() {}
