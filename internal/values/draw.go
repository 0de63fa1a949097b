package values

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
)

// A Lot is all that the draws of one attempt depend on, besides each value's name.
type Lot struct {
	Seed     uint64
	Scenario string // a task's id, which for twins is the one that they share
	Attempt  int    // from 1
}

// below returns a value's ith draw, from 0 to n-1. A change here would change the tasks of every user.
func (l Lot) below(n uint64, name string, i int) uint64 {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d\x00%s\x00%s\x00%d\x00%d", l.Seed, l.Scenario, name, l.Attempt, i))
	return binary.BigEndian.Uint64(sum[:]) % n
}

func (l Lot) shuffle(items []any, name string) []any {
	items = slices.Clone(items)
	for i := range items {
		j := i + int(l.below(uint64(len(items)-i), name, i))
		items[i], items[j] = items[j], items[i]
	}
	return items
}
