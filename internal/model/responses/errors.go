package responses

import (
	"net/http"
	"strings"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/model/chat"
)

// Classify implements [model.Dialect]. Errors are those of Chat Completions, and the codes of a response that failed.
func (Dialect) Classify(f *model.Failure) model.Problem {
	problem := chat.Dialect{}.Classify(f)
	objection := strings.HasPrefix(f.Code, "invalid_") || strings.Contains(f.Code, "policy") || strings.Contains(f.Code, "image")
	if objection && f.Status == http.StatusOK && problem == model.Unavailable {
		return model.Rejected
	}
	return problem
}
