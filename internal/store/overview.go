package store

import (
	"context"
	"database/sql"

	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/trial"
)

// An Overview is a run with the totals that a list of runs shows.
type Overview struct {
	Run

	Suites                           []string
	Planned, Passed, Failed, Errored int              // trials
	Spend                            trajectory.Spend // of every try
}

// Runs returns every run, the newest first.
func (s *Store) Runs(ctx context.Context) ([]Overview, error) {
	var runs []Overview
	err := s.each(ctx, func(rows *sql.Rows) error {
		runs = append(runs, Overview{})
		return runs[len(runs)-1].scan(rows)
	}, newestRunsSQL)
	if err != nil {
		return nil, err
	}
	for i := range runs {
		if err := s.total(ctx, &runs[i]); err != nil {
			return nil, err
		}
	}
	return runs, nil
}

func (s *Store) total(ctx context.Context, o *Overview) error {
	allTasks := 0
	err := s.each(ctx, func(rows *sql.Rows) error {
		var suite string
		var tasks int
		err := rows.Scan(&suite, &tasks)
		o.Suites, allTasks = append(o.Suites, suite), allTasks+tasks
		return err
	}, "SELECT suite, count(*) FROM tasks WHERE run = $1 GROUP BY suite ORDER BY min(ordinal)", o.ID)
	if err != nil {
		return err
	}
	o.Planned = o.Plan.Trials(allTasks)
	err = s.each(ctx, func(rows *sql.Rows) error {
		return rows.Scan(&o.Passed, &o.Failed, &o.Errored, &o.Spend.Unseen)
	}, `SELECT count(*) FILTER (WHERE outcome = $2), count(*) FILTER (WHERE outcome = $3),
		count(*) FILTER (WHERE outcome = $4), coalesce(sum(unseen), 0) FROM trials WHERE run = $1`,
		o.ID, trial.Passed, trial.Failed, trial.Errored)
	if err != nil {
		return err
	}
	byAgent, err := s.Spend(ctx, o.ID)
	for _, agent := range o.Plan.Agents {
		o.Spend = o.Spend.Plus(byAgent[agent.Name])
	}
	return err
}
