package run

import (
	"context"
	"fmt"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/store"
)

// A meteredUser holds the model that plays counterparts to the run's budget, in an account of its own.
type meteredUser struct{ runner *Runner }

// Call implements [model.Caller], but may also fail as a meter does.
func (u meteredUser) Call(ctx context.Context, req model.Request) (model.Reply, error) {
	meter := u.runner.newMeter(ctx, store.UserAccount)
	if err := meter.Admit(); err != nil {
		return model.Reply{}, err
	}
	reply, err := u.runner.User.Call(ctx, req)
	if err := meter.Charge(&reply.Record); err != nil {
		return reply, err
	}
	if err != nil {
		return reply, fmt.Errorf("--user-model: %w", err)
	}
	return reply, nil
}
