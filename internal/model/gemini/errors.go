package gemini

import "github.com/trialbox/trialbox/internal/model"

// Classify implements [model.Dialect].
func (Dialect) Classify(f *model.Failure) model.Problem {
	switch f.Code { // finish reasons that leave no turn
	case "MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL":
		return model.Unparsable
	case "MISSING_THOUGHT_SIGNATURE":
		return model.Rejected
	}
	switch problem := f.Problem(); {
	case problem == model.Rejected && f.Mentions("api_key_invalid", "api key not valid", "api key expired", "location is not supported"):
		return model.Denied
	case problem == model.Throttled && f.Mentions("credits are depleted", "spending cap"):
		return model.QuotaSpent
	default:
		return problem
	}
}
