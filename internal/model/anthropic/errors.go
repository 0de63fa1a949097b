package anthropic

import (
	"net/http"

	"github.com/trialbox/trialbox/internal/model"
)

// Classify implements [model.Dialect].
func (Dialect) Classify(f *model.Failure) model.Problem {
	if f.Type == "billing_error" || f.Mentions("enforced_spend_limit_reached", "credit balance is too low", "api usage limits") {
		return model.QuotaSpent
	}
	problem := f.Problem()
	if f.Status != http.StatusOK || problem != model.Unavailable {
		return problem
	}
	switch f.Type { // inside a stream, only the type tells errors apart
	case "rate_limit_error":
		return model.Throttled
	case "authentication_error", "permission_error", "not_found_error":
		return model.Denied
	case "invalid_request_error", "request_too_large":
		return model.Rejected
	default:
		return model.Unavailable
	}
}
