package chat

import (
	"net/http"
	"strings"

	"github.com/trialbox/trialbox/internal/model"
)

// Classify implements [model.Dialect].
func (Dialect) Classify(f *model.Failure) model.Problem {
	for _, code := range []string{f.Code, f.Type} {
		switch code { // the numbers are GLM's
		case "insufficient_quota":
			if strings.HasSuffix(f.Host, ".aliyuncs.com") {
				return model.Throttled // DashScope's word for its limit on tokens a minute
			}
			return model.QuotaSpent
		case "credit_balance_exhausted", "project_spend_limit_exceeded", "billing_hard_limit_reached", "Arrearage",
			"1113", "1304", "1308", "1309", "1310":
			return model.QuotaSpent
		case "invalid_api_key", "model_not_found", "1110", "1111", "1112", "1121", "1211", "1311":
			return model.Denied
		case "1261":
			return model.Overflow
		}
	}
	problem := f.Problem()
	switch {
	case f.Status == http.StatusForbidden && f.Mentions("flagged"):
		return model.Rejected // OpenRouter's moderation, which objects to this request alone
	case problem == model.Rejected && f.Mentions("not a valid model", "model not exist", "api key not valid"):
		return model.Denied
	case f.Status != http.StatusOK || problem != model.Unavailable:
		return problem
	case f.Code == "rate_limit_exceeded" || f.Code == "slow_down":
		return model.Throttled
	case f.Type == "invalid_request_error":
		return model.Rejected
	}
	return problem
}
