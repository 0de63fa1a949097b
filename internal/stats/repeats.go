package stats

import "fmt"

// PassAny estimates pass@k, the chance that at least one of k attempts at a task passes, from tallies of passes.
// Tasks with fewer than k attempts are left out, with a warning.
func PassAny(tasks []Tally, k int) Estimate {
	return overDraws(tasks, k, func(passes, attempts float64) float64 { return 1 - allAmong(attempts-passes, attempts, k) })
}

// PassAll estimates pass^k, the chance that all of k attempts at a task pass. It is otherwise like [PassAny].
func PassAll(tasks []Tally, k int) Estimate {
	return overDraws(tasks, k, func(passes, attempts float64) float64 { return allAmong(passes, attempts, k) })
}

func overDraws(tasks []Tally, k int, chance func(passes, attempts float64) float64) Estimate {
	var samples []sample
	for _, t := range tasks {
		if t.Attempts >= k {
			samples = append(samples, sample{chance(t.Sum, float64(t.Attempts)), float64(t.Attempts / k)})
		}
	}
	if len(samples) == 0 {
		return Estimate{Warnings: []string{fmt.Sprintf("too few attempts: no task has %d that were scored", k)}}
	}
	e := estimate(samples)
	if e.N < len(tasks) {
		e.Warnings = []string{fmt.Sprintf("too few attempts: leaves out %d of %d tasks, with fewer than %d scored", len(tasks)-e.N, len(tasks), k)}
	}
	return e
}

// allAmong is the chance that k items, drawn from total without replacement, are all among some given ones.
func allAmong(some, total float64, k int) float64 {
	chance := 1.0
	for i := range k {
		chance *= max(some-float64(i), 0) / (total - float64(i))
	}
	return chance
}
