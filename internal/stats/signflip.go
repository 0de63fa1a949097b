package stats

import (
	"math"
	"slices"
)

// SignFlip returns the two-sided chance of a sum as far from 0 as that of the differences, were each one's sign a coin's toss.
// For single attempts this is McNemar's exact test.
//
// It is exact, on differences that are rounded finely if they are not simple fractions.
// When there are hundreds of them it turns to the normal approximation, which is then close.
func SignFlip(differences []float64) float64 {
	const mostWork = 4e6
	differences = slices.DeleteFunc(slices.Clone(differences), func(d float64) bool { return math.Abs(d) < negligible })
	scale := wholeScale(differences)
	sizes := make([]int, len(differences))
	var total, gains int
	var squares float64
	for i, d := range differences {
		sizes[i] = int(math.Round(math.Abs(d) * scale))
		total += sizes[i]
		squares += float64(sizes[i]) * float64(sizes[i])
		if d > 0 {
			gains += sizes[i]
		}
	}
	lesser := min(gains, total-gains)
	if float64(lesser)*float64(len(sizes)) > mostWork {
		return math.Erfc(float64(total-2*lesser) / math.Sqrt(2*squares))
	}
	return min(2*chanceOfAtMost(lesser, sizes), 1)
}

// wholeScale returns the least factor that makes all the values whole or, failing that, a large one.
func wholeScale(values []float64) float64 {
	const finest = 840 // divisible by any number of attempts up to 8
	for scale := 1.0; scale < finest; scale++ {
		if !slices.ContainsFunc(values, func(v float64) bool { return math.Abs(v*scale-math.Round(v*scale)) > negligible }) {
			return scale
		}
	}
	return finest
}

// chanceOfAtMost is the chance that the sizes that win a toss sum to no more than limit.
func chanceOfAtMost(limit int, sizes []int) (chance float64) {
	bySum := make([]float64, limit+1)
	bySum[0] = 1
	for _, size := range sizes {
		for sum := limit; sum >= 0; sum-- {
			if sum >= size {
				bySum[sum] += bySum[sum-size]
			}
			bySum[sum] /= 2
		}
	}
	for _, c := range bySum {
		chance += c
	}
	return chance
}
