package stats

import (
	"cmp"
	"slices"
)

// Holm adjusts the p-values of tests that were made together, and returns them in the same order.
// The chance that any adjusted value falls to a level by luck alone is at most that level.
func Holm(p []float64) []float64 {
	order := make([]int, len(p))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(p[a], p[b]) })
	adjusted, highest := make([]float64, len(p)), 0.0
	for rank, i := range order {
		highest = max(highest, p[i]*float64(len(p)-rank))
		adjusted[i] = min(highest, 1)
	}
	return adjusted
}
