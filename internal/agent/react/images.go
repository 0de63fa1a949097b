package react

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/trajectory"
)

// A viewer is one trial's model, which is sent text in place of images that it does not take. A refusal of them
// would otherwise be a provider's fault, by which an agent could get another try with one screenshot.
type viewer struct {
	model model.Caller
	blind bool // no image is to be sent
	seen  bool // a request with images has been answered
}

// Call implements [model.Caller]. It changes only the results that the model has not answered, and does so in place,
// so that later requests begin with this one.
func (v *viewer) Call(ctx context.Context, req model.Request) (model.Reply, error) {
	results := unansweredResults(req.Turns)
	if v.blind {
		leaveOutImages(results)
	}
	reply, err := v.model.Call(ctx, req)
	if !slices.ContainsFunc(results, func(r trajectory.ToolCall) bool { return len(r.Images) > 0 }) {
		return reply, err
	}
	if refusal, ok := errors.AsType[*model.Error](err); !ok || refusal.Problem != model.Rejected {
		v.seen = v.seen || err == nil
		return reply, err
	}

	refused := reply.Record
	refused.Spend.Calls = 0
	reason := err.Error() + "; sent again with text in place of the images; if the model takes none, give the agent images: false"
	v.blind = !v.seen
	leaveOutImages(results)
	reply, err = v.model.Call(ctx, req)
	record := &reply.Record
	record.Retried = slices.Concat(refused.Retried, []string{reason}, record.Retried)
	record.Spend, record.Waited = record.Spend.Plus(refused.Spend), record.Waited+refused.Waited
	return reply, err
}

func unansweredResults(turns []model.Turn) []trajectory.ToolCall {
	for _, turn := range slices.Backward(turns) {
		if turn.User == "" {
			return turn.Results
		}
	}
	return nil
}

func leaveOutImages(results []trajectory.ToolCall) {
	for i, result := range results {
		if len(result.Images) > 0 {
			results[i].Output, results[i].Images = strings.TrimLeft(result.Output+"\n"+imageLeftOut, "\n"), nil
		}
	}
}
