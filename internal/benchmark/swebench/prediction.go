package swebench

import (
	"context"
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trial"
)

// A Prediction is a line of the file that the official harness grades.
type Prediction struct {
	InstanceID string `json:"instance_id"`
	Model      string `json:"model_name_or_path"`
	Patch      string `json:"model_patch"`
}

// IsInstance reports whether [Load] made a task.
func IsInstance(t task.Task) bool {
	return slices.ContainsFunc(t.Checks, func(c task.Check) bool { return c.Kind == kindName })
}

// Patch returns the change that a trial left or, if a prediction can hold none, the reason.
func Patch(ctx context.Context, blobs blob.Store, result trial.Result) (patch, whyNone string, _ error) {
	evidence, err := blob.ReadJSON[task.Files](ctx, blobs, result.After)
	if err != nil {
		return "", "", err
	}
	patch, err = readPatch(ctx, blobs, evidence)
	if _, rejected := errors.AsType[rejection](err); rejected {
		return "", err.Error(), nil
	}
	if !utf8.ValidString(patch) {
		return "", "the agent's patch is not UTF-8, which JSON cannot hold", nil
	}
	return patch, "", err
}
