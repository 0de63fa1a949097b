package store

import (
	"context"
	"database/sql"
	"errors"
	"iter"
)

// shortAnswer is the size up to which an answer takes no more memory than the rest of its trial.
const shortAnswer = 256

// WithAnswers yields each of one run's trials with its Answer filled in. It holds only one long answer at a time.
// An error is the last thing it yields.
func (s *Store) WithAnswers(ctx context.Context, trials []Trial) iter.Seq2[Trial, error] {
	return func(yield func(Trial, error) bool) {
		if len(trials) == 0 {
			return
		}
		short, err := s.shortAnswers(ctx, trials[0].Run, len(trials))
		if err != nil {
			yield(Trial{}, err)
			return
		}
		long, err := s.db.PrepareContext(ctx, "SELECT answer FROM trials WHERE id = $1 AND run = $2")
		if err != nil {
			yield(Trial{}, s.explain(err))
			return
		}
		defer long.Close()
		for _, t := range trials {
			var ok bool
			if t.Answer, ok = short[t.ID]; !ok {
				t.Answer, err = s.longAnswer(ctx, long, t)
			}
			if !yield(t, err) || err != nil {
				return
			}
		}
	}
}

// shortAnswers reads them in one pass, by trial id, which is far quicker than a look-up for each.
func (s *Store) shortAnswers(ctx context.Context, runID string, expected int) (map[string]string, error) {
	answers := make(map[string]string, expected)
	var id, answer sql.RawBytes
	err := s.each(ctx, func(rows *sql.Rows) error {
		err := rows.Scan(&id, &answer)
		answers[string(id)] = string(answer)
		return err
	}, "SELECT id, answer FROM trials WHERE run = $1 AND coalesce(length(answer), 0) <= $2", runID, shortAnswer)
	return answers, err
}

func (s *Store) longAnswer(ctx context.Context, query *sql.Stmt, t Trial) (string, error) {
	var answer sql.NullString
	err := query.QueryRowContext(ctx, t.ID, t.Run).Scan(&answer)
	if errors.Is(err, sql.ErrNoRows) {
		return "", s.pruned(t.ID)
	}
	return answer.String, s.explain(err)
}
