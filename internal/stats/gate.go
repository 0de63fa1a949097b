package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/combin"
	"gonum.org/v1/gonum/stat/distuv"
)

// A Regression says whether B passes less often than A on exactly the tasks that they attempted.
// Only what varies from one attempt to the next is noise, so more attempts alone can settle it.
// All but P are differences of pass rates in which each task weighs the same.
type Regression struct {
	Drop      float64 // A's less B's
	AtMost    float64 // a one-sided 95% bound on the true drop
	Catchable float64 // the true drop that makes Significant true at least 4 times in 5
	P         float64 // the chance that B would pass so few if it were A
}

// Significant reports whether chance is ruled out as the cause of a drop.
func (r Regression) Significant() bool {
	const roundingError = 1e-12 // three passes against three failures is exactly Alpha
	return r.Drop > 0 && r.P <= Alpha+roundingError
}

// RegressionOf takes tallies of passes at one task or more. One attempt at each is enough.
func RegressionOf(pairs []Pair) Regression {
	var drop, variance, inverseAttempts float64
	for _, p := range pairs {
		drop -= p.Difference()
		variance += p.attemptVariance() * (1/float64(p.A.Attempts) + 1/float64(p.B.Attempts))
		inverseAttempts += 1 / float64(min(p.A.Attempts, p.B.Attempts))
	}
	n := float64(len(pairs))
	drop, variance = drop/n, variance/(n*n)
	oneTrial := inverseAttempts / (n * n)
	sure, likely := distuv.UnitNormal.Quantile(1-Alpha), distuv.UnitNormal.Quantile(0.8)
	return Regression{
		Drop:      drop,
		AtMost:    min(drop+reach(sure, variance, oneTrial), 1),
		Catchable: reach(sure+likely, variance, oneTrial),
		P:         chanceOfSoFew(pairs),
	}
}

// attemptVariance is that of one attempt at the task, if A and B are the same agent.
func (p Pair) attemptVariance() float64 {
	passes, attempts := p.A.Sum+p.B.Sum, float64(p.A.Attempts+p.B.Attempts)
	return passes * (attempts - passes) / (attempts * (attempts - 1))
}

// reach returns the drop that lies some standard errors away, with half a trial for continuity. It counts the noise
// that the drop's own failures would add, so that runs that agree on every trial still leave room for one.
// It solves x - oneTrial/2 = errors × √(variance + x × oneTrial).
func reach(errors, variance, oneTrial float64) float64 {
	half := errors * errors * oneTrial / 2
	return oneTrial/2 + half + math.Sqrt(half*half+errors*errors*(variance+oneTrial*oneTrial/2))
}

// chanceOfSoFew is Fisher's one-sided exact test, stratified by task: it deals each task's passes at random among
// the attempts of both agents. Where that would take long, the normal distribution is as good.
func chanceOfSoFew(pairs []Pair) float64 {
	const mostExactVariance = 1000
	var seen, mean, variance float64
	for _, p := range pairs {
		a, b := float64(p.A.Attempts), float64(p.B.Attempts)
		seen += p.B.Sum
		mean += (p.A.Sum + p.B.Sum) * b / (a + b)
		variance += p.attemptVariance() * a * b / (a + b)
	}
	if variance > mostExactVariance {
		return distuv.UnitNormal.CDF((seen + 0.5 - mean) / math.Sqrt(variance))
	}

	spare, chances := int(seen), []float64{1} // B's passes beyond the fewest that it could be dealt
	for _, p := range pairs {
		fewest, ofTask := p.deals()
		if spare -= fewest; len(ofTask) > 1 {
			chances = chancesOfSum(chances, ofTask)
		}
	}
	var p float64
	for _, chance := range chances[:spare+1] {
		p += chance
	}
	return min(p, 1)
}

// deals returns the fewest of a task's passes that B could be dealt, and the chance of each number from there up.
func (p Pair) deals() (fewest int, chances []float64) {
	passes := int(p.A.Sum + p.B.Sum)
	ways := func(n, k int) float64 { return combin.LogGeneralizedBinomial(float64(n), float64(k)) }
	all := ways(p.A.Attempts+p.B.Attempts, passes)
	fewest = max(passes-p.A.Attempts, 0)
	for dealt := fewest; dealt <= min(passes, p.B.Attempts); dealt++ {
		chances = append(chances, math.Exp(ways(p.B.Attempts, dealt)+ways(p.A.Attempts, passes-dealt)-all))
	}
	return fewest, chances
}

func chancesOfSum(xs, ys []float64) []float64 {
	sums := make([]float64, len(xs)+len(ys)-1)
	for i, x := range xs {
		for j, y := range ys {
			sums[i+j] += x * y
		}
	}
	return sums
}
