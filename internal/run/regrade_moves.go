package run

import (
	"cmp"
	"math"
	"slices"

	"github.com/trialbox/trialbox/internal/check"
	"github.com/trialbox/trialbox/internal/store"
)

// A Move is a trial whose outcome or score a regrade changed. Its records have no answers.
type Move struct {
	Before, After store.Trial

	// Checks are those responsible. There are none if only the task's scoring changed, or if either grade came from no check.
	Checks []CheckMove
}

// A CheckMove is a check that counts differently now. Before is nil for a new check, and After for one that is gone.
type CheckMove struct {
	Before *check.Result `json:"before"`
	After  *check.Result `json:"after"`
}

// moveOf returns nil for a trial that has not moved.
func moveOf(before, after store.Trial) *Move {
	const rounding = 1e-9 // checks in another order sum differently
	if before.Outcome == after.Outcome && math.Abs(before.Score-after.Score) < rounding {
		return nil
	}
	move := &Move{Before: before, After: after}
	if len(before.Checks) > 0 && len(after.Checks) > 0 {
		move.Checks = slices.DeleteFunc(pairChecks(before.Checks, after.Checks), CheckMove.countsAlike)
	}
	return move
}

func (m CheckMove) countsAlike() bool {
	a, b := m.Before, m.After
	return a != nil && b != nil && a.Score == b.Score && a.Passed == b.Passed && a.Weight == b.Weight && a.Optional == b.Optional
}

// pairChecks goes by name, and then by kind and order, since correcting a check changes its default name.
func pairChecks(before, after []check.Result) []CheckMove {
	pairs := make([]CheckMove, len(after))
	left := slices.Clone(before)
	for _, byName := range []bool{true, false} {
		for i, now := range after {
			j := slices.IndexFunc(left, func(was check.Result) bool { return was.Kind == now.Kind && (!byName || was.Name == now.Name) })
			if pairs[i].After = &after[i]; pairs[i].Before == nil && j >= 0 {
				pairs[i].Before = new(left[j])
				left = slices.Delete(left, j, j+1)
			}
		}
	}
	for i := range left {
		pairs = append(pairs, CheckMove{Before: &left[i]})
	}
	return pairs
}

// inOrder sorts the moves that there are, and gives each its place in the new run.
func inOrder(found []*Move, runID string) (moves []Move) {
	for _, move := range found {
		if move != nil {
			move.After.Run, move.After.ID = runID, store.TrialID(runID, move.After.Key)
			moves = append(moves, *move)
		}
	}
	slices.SortFunc(moves, func(x, y Move) int {
		a, b := x.After.Key, y.After.Key
		return cmp.Or(cmp.Compare(a.Task.String(), b.Task.String()), cmp.Compare(a.Agent, b.Agent), cmp.Compare(a.Attempt, b.Attempt))
	})
	return moves
}
