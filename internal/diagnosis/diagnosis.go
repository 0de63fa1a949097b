// Package diagnosis says, from its trajectory, where a trial went wrong.
package diagnosis

import "github.com/trialbox/trialbox/internal/check"

// A Diagnosis is what reports need to know of how one trial went. It is stored with every trial, so it is small.
type Diagnosis struct{}

// Of diagnoses a graded trial.
func Of(*check.Evidence, []check.Result, bool) Diagnosis { return Diagnosis{} }
