package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/trialbox/trialbox/internal/task"
)

// A Grade is what all of a task's checks make of one trial.
type Grade struct {
	Checks []Result // in the task's order
	Score  float64  // from 0 to 1
	Passed bool     // every check that is not optional passed
}

// rounding is how far below pass_at a score may fall: the mean of 0.7 and 0.1 is not quite 0.4.
const rounding = 1e-12

// Grade runs the checks of the evidence's task, in order. An error is a grader fault.
func (k Kinds) Grade(ctx context.Context, evidence *Evidence) (Grade, error) {
	if len(evidence.Task.Checks) == 0 {
		return Grade{}, errors.New("the task has no checks")
	}
	grade := Grade{Passed: true}
	for i, check := range evidence.Task.Checks {
		result, err := k.Apply(ctx, check, evidence)
		if err != nil {
			return Grade{}, fmt.Errorf("check %d (%s): %w", i+1, cmp.Or(result.Name, check.Kind), err)
		}
		grade.Checks = append(grade.Checks, result)
		grade.Passed = grade.Passed && (result.Passed || result.Optional)
	}
	grade.Score = combine(evidence.Task.Scoring, grade.Checks)
	return grade, nil
}

// Apply runs one check. Even after an error, the result has whatever name is known.
func (k Kinds) Apply(ctx context.Context, check task.Check, evidence *Evidence) (Result, error) {
	result := Result{Kind: check.Kind, CheckOptions: check.CheckOptions}
	kind, ok := k[check.Kind]
	if !ok {
		return result, errors.New("this version of Trialbox has no such kind of check")
	}
	checker, err := kind.New(check.Settings)
	if err != nil {
		return result, err
	}
	if result.Name == "" {
		result.Name = checker.Describe()
	}
	result.Verdict, err = checker.Check(ctx, evidence)
	result.Passed = result.Score > 0 && result.Score >= check.PassAt-rounding
	return result, err
}

func combine(scoring task.Scoring, results []Result) float64 {
	product, sum, weight := 1.0, 0.0, 0.0
	for _, result := range results {
		product *= result.Score
		sum += result.Weight * result.Score
		weight += result.Weight
	}
	if scoring == task.Product {
		return product
	}
	return sum / weight
}
