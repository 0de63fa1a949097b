package report

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestStateChanges(t *testing.T) {
	before, _ := decodeState([]byte(`{"shop": {"activity": [], "open": true, "notes": null, "tags": ["a", "b"],
		"orders": [{"id": 1, "n": 2}, {"id": 2}, {"id": 9007199254740993}]}}`))
	after, _ := decodeState([]byte(`{"shop": {"activity": [1], "open": false, "notes": ["<好>"], "tags": ["b", "a"],
		"orders": [{"id": 2}, {"id": 1, "n": 3}, {"id": 4}]}}`))
	want := []stateChange{
		{"shop.notes", []string{`+"<好>"`}},
		{"shop.open", []string{"~true → false"}},
		{"shop.orders", []string{"~id 1: n 2 → 3", `+{"id":4}`, `-{"id":9007199254740993}`}},
	}
	if diff := cmp.Diff(want, stateChanges(nil, before, after), cmp.AllowUnexported(stateChange{})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
