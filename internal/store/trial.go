package store

import (
	"time"

	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trial"
)

// A Key names a trial within its run.
type Key struct {
	Task    task.Key
	Agent   string
	Attempt int // from 1
}

// A Trial is the record of one attempt of one agent at one task.
type Trial struct {
	ID  string // see TrialID
	Run string
	Key

	Started time.Time
	Tries   int // 1, and one more for each fault that was tried again

	trial.Result
	AnswerUnread bool // Answer is empty only because it was left in the store; see [Store.WithAnswers]
}
