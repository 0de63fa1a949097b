package run

import (
	"context"
	"crypto/rand"
	"errors"
	"sync/atomic"

	"github.com/trialbox/trialbox/internal/model"
	"github.com/trialbox/trialbox/internal/store"
	"github.com/trialbox/trialbox/internal/trajectory"
)

// A Judge is a model that reads a run's trials. Its spend goes into the run's ledger, apart from the agents'.
type Judge struct {
	Model model.Caller
	Store *store.Store
	RunID string

	onSpend func(trajectory.Spend)
	fatal   atomic.Pointer[model.Error]
}

// Call implements [model.Caller].
func (j *Judge) Call(ctx context.Context, req model.Request) (model.Reply, error) {
	reply, err := j.Model.Call(ctx, req)
	if refusal, ok := errors.AsType[*model.Error](err); ok && (refusal.Problem == model.Denied || refusal.Problem == model.QuotaSpent) {
		j.fatal.Store(refusal)
	}
	if j.onSpend != nil {
		j.onSpend(reply.Record.Spend)
	}
	return reply, errors.Join(err, j.Store.SaveSpend(ctx, j.RunID, store.JudgeAccount, rand.Text(), reply.Record.Spend))
}

// Err reports a refusal after which no call can succeed, so that no more work should be made for the judge.
func (j *Judge) Err() error {
	if j == nil || j.fatal.Load() == nil {
		return nil
	}
	return j.fatal.Load()
}
