package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/trialbox/trialbox/internal/diagnosis"
	"github.com/trialbox/trialbox/internal/sandbox"
)

// summaryColumns hold all of a trial but its id, run, Detail and Answer. summaryValues and trialScanner follow their order.
const summaryColumns = "suite, task, agent, attempt, started, tries, outcome, score, stop, fault, reason, " +
	"flagged, steps, elapsed, waited, unenforced, unseen, diagnosis, " + spendColumns

func summaryValues(t Trial) []any {
	unenforced := make([]string, len(t.Unenforced))
	for i, resource := range t.Unenforced {
		unenforced[i] = string(resource)
	}
	diagnosed, _ := json.Marshal(t.Diagnosis) // it holds only text and counts
	return append([]any{
		t.Task.Suite, t.Task.ID, t.Agent, t.Attempt, t.Started.UnixNano(), t.Tries, t.Outcome, t.Score, t.Stop, t.Fault, []byte(t.Reason),
		t.Flagged, t.Steps, t.Elapsed, t.Waited, strings.Join(unenforced, " "), t.Spend.Unseen, diagnosed,
	}, spendValues(t.Spend)...)
}

// trialScanner returns a function that reads a row of id and summaryColumns into t, and any further columns into more.
func trialScanner(t *Trial, more ...any) func(*sql.Rows) error {
	var started int64
	var reason, diagnosed sql.RawBytes
	var unenforced string
	targets := slices.Concat([]any{
		&t.ID, &t.Task.Suite, &t.Task.ID, &t.Agent, &t.Attempt, &started, &t.Tries, &t.Outcome, &t.Score, &t.Stop, &t.Fault, &reason,
		&t.Flagged, &t.Steps, &t.Elapsed, &t.Waited, &unenforced, &t.Spend.Unseen, &diagnosed,
	}, spendTargets(&t.Spend), more)
	return func(rows *sql.Rows) error {
		err := rows.Scan(targets...)
		t.Started, t.Reason, t.Unenforced = time.Unix(0, started).UTC(), string(reason), nil
		for resource := range strings.FieldsSeq(unenforced) {
			t.Unenforced = append(t.Unenforced, sandbox.Resource(resource))
		}
		if t.Diagnosis = (diagnosis.Diagnosis{}); err != nil {
			return err
		}
		return json.Unmarshal(diagnosed, &t.Diagnosis)
	}
}

// TrialID returns the id that a trial has, or will have once it is recorded.
func TrialID(runID string, key Key) string {
	hash := sha256.New()
	for _, part := range []string{runID, key.Task.Suite, key.Task.ID, key.Agent} {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	fmt.Fprint(hash, key.Attempt)
	return hex.EncodeToString(hash.Sum(nil)[:6])
}

// Record stores a trial under its [TrialID], even if ctx has ended. When it returns, the trial is on the disk.
// It replaces an errored record; for any other, the error matches [ErrRecorded].
func (s *Store) Record(ctx context.Context, t Trial) error {
	detail, err := json.Marshal(t.Detail)
	if err != nil {
		return err
	}
	id := TrialID(t.Run, t.Key)
	changed, err := s.change(ctx,
		upsertSQL("trials", "id, run", summaryColumns+", detail, answer")+" WHERE trials.outcome = 'errored'",
		slices.Concat([]any{id, t.Run}, summaryValues(t), []any{detail, []byte(t.Answer)})...)
	if err == nil && !changed {
		return fmt.Errorf("trial %s is %w", id, ErrRecorded)
	}
	return err
}

// SaveDiagnosis replaces the diagnosis of a recorded trial, and nothing else of it.
func (s *Store) SaveDiagnosis(ctx context.Context, t Trial) error {
	diagnosed, err := json.Marshal(t.Diagnosis)
	if err == nil {
		_, err = s.change(ctx, "UPDATE trials SET diagnosis = $1 WHERE id = $2 AND run = $3", diagnosed, t.ID, t.Run)
	}
	return err
}

// Trials returns a run's trials in no set order, without their Detail and Answer.
func (s *Store) Trials(ctx context.Context, runID string) ([]Trial, error) {
	var count int
	if err := s.db.QueryRowContext(ctx, "SELECT count(*) FROM trials WHERE run = $1", runID).Scan(&count); err != nil {
		return nil, s.explain(err)
	}
	trials := make([]Trial, 0, count)
	t := Trial{Run: runID}
	scan := trialScanner(&t)
	err := s.each(ctx, func(rows *sql.Rows) error {
		err := scan(rows)
		trials = append(trials, t)
		return err
	}, "SELECT id, "+summaryColumns+" FROM trials WHERE run = $1", runID)
	return trials, err
}

// FindTrial returns all of the trial that ref names, by its id or the start of its id.
func (s *Store) FindTrial(ctx context.Context, ref string) (Trial, error) {
	id, err := s.resolve(ctx, "trial", normalizeRef(ref), "`trialbox report --format json` gives the id of each trial of a run")
	if err != nil {
		return Trial{}, err
	}
	var t Trial
	var detail, answer sql.RawBytes
	scan := trialScanner(&t, &t.Run, &detail, &answer)
	err = s.each(ctx, func(rows *sql.Rows) error {
		if err := scan(rows); err != nil {
			return err
		}
		t.Answer = string(answer)
		return json.Unmarshal(detail, &t.Detail)
	}, "SELECT id, "+summaryColumns+", run, detail, answer FROM trials WHERE id = $1", id)
	if err == nil && t.ID == "" {
		err = s.pruned(id)
	}
	return t, err
}

func (s *Store) pruned(trialID string) error {
	return notFound(fmt.Sprintf("trial %s was pruned from %s while it was being read", trialID, s.dir))
}
