package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Alpha is how often a comparison may find a difference where there is none.
const Alpha = 0.05

// A Pair is one task's tallies under a baseline A and a candidate B. Both have attempts.
type Pair struct {
	A, B Tally

	// Cluster is the same for tasks that were not drawn apart, such as twins. A task with none stands alone.
	Cluster string
}

// Difference is B's mean less A's.
func (p Pair) Difference() float64 { return p.B.mean() - p.A.mean() }

func (t Tally) mean() float64 { return t.Sum / float64(t.Attempts) }

// A Verdict says how a candidate stands to its baseline.
type Verdict string

// The verdicts.
const (
	Better       Verdict = "better"
	Worse        Verdict = "worse"
	Inconclusive Verdict = "inconclusive"
)

// VerdictOf reads the verdict off a difference's interval, so that the two cannot disagree.
func VerdictOf(difference Estimate) Verdict {
	switch {
	case difference.Low > 0:
		return Better
	case difference.High < 0:
		return Worse
	default:
		return Inconclusive
	}
}

// Paired estimates by how much B exceeds A on tasks like these, and gives the p-value of [SignFlip].
// The interval misses the truth with a chance of about alpha: [Alpha], or a share of it if there are several comparisons.
//
// It is Bonett and Price's for single passes and failures. Otherwise it is Student's on the tasks' differences,
// with room for tasks too rare to have been seen. Either way it includes 0 unless p is at most alpha.
func Paired(pairs []Pair, alpha float64) (difference Estimate, p float64) {
	if len(pairs) == 0 {
		return Estimate{Warnings: []string{"no task was scored on both sides"}}, 1
	}
	d := differencesOf(pairs)
	var low, high float64
	if wins, losses, ok := singleFlips(pairs); ok && len(d.sums) == len(pairs) {
		low, high = bonettPrice(wins, losses, float64(len(pairs)), alpha)
	} else {
		low, high = d.interval(alpha)
	}
	if p = SignFlip(d.sums); p > alpha {
		low, high = min(low, 0), max(high, 0)
	}
	return Estimate{Value: d.mean, Low: max(low, -1), High: min(high, 1), N: len(pairs)}, p
}

// differences are those of some pairs, gathered by cluster.
type differences struct {
	mean     float64
	variance float64   // of the mean, by the CR1 estimator; 0 with one cluster
	sums     []float64 // for each cluster
}

func differencesOf(pairs []Pair) differences {
	d := differences{sums: make([]float64, 0, len(pairs))}
	sizes := make([]float64, 0, len(pairs))
	index := map[string]int{}
	for _, pair := range pairs {
		i, seen := index[pair.Cluster]
		if !seen {
			i, d.sums, sizes = len(sizes), append(d.sums, 0), append(sizes, 0)
		}
		if pair.Cluster != "" {
			index[pair.Cluster] = i
		}
		d.sums[i] += pair.Difference()
		sizes[i]++
		d.mean += pair.Difference()
	}
	n, clusters := float64(len(pairs)), float64(len(sizes))
	if d.mean /= n; math.Abs(d.mean) < negligible {
		d.mean = 0
	}
	for i, sum := range d.sums {
		residual := (sum - sizes[i]*d.mean) / n
		d.variance += residual * residual * clusters / max(clusters-1, 1)
	}
	return d
}

// negligible is more than rounding leaves of a sum that should be 0, and less than any real difference.
const negligible = 1e-9

func (d differences) interval(alpha float64) (low, high float64) {
	clusters := float64(len(d.sums))
	if clusters < 2 {
		return -1, 1
	}
	margin := distuv.StudentsT{Sigma: 1, Nu: clusters - 1}.Quantile(1-alpha/2) * math.Sqrt(d.variance)
	unseen := unseenShare(clusters, alpha)
	return d.mean - max(margin, unseen*(1+d.mean)), d.mean + max(margin, unseen*(1-d.mean))
}

// unseenShare is the largest share of all tasks that a sample of n could plausibly miss altogether.
// Those tasks might go wholly one way, however well the others agree.
func unseenShare(n, alpha float64) float64 { return 1 - math.Pow(alpha/2, 1/n) }

// singleFlips counts the tasks that only B passed, and only A, if each tally is one pass or one failure.
func singleFlips(pairs []Pair) (wins, losses float64, ok bool) {
	single := func(t Tally) bool { return t.Attempts == 1 && (t.Sum == 0 || t.Sum == 1) }
	for _, pair := range pairs {
		if !single(pair.A) || !single(pair.B) {
			return 0, 0, false
		}
		wins, losses = wins+max(pair.Difference(), 0), losses+max(-pair.Difference(), 0)
	}
	return wins, losses, true
}

func bonettPrice(wins, losses, n, alpha float64) (low, high float64) {
	up, down := (wins+1)/(n+2), (losses+1)/(n+2)
	centre := up - down
	margin := distuv.UnitNormal.Quantile(1-alpha/2) * math.Sqrt((up+down-centre*centre)/(n+2))
	return centre - margin, centre + margin
}
