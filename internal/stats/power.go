package stats

import "math"

// powerFactor is the square of how many standard errors a difference must be for a test at [Alpha] to find it 4 times in 5.
const powerFactor = (z + 0.8416212335729143) * (z + 0.8416212335729143)

// Noise is how much the differences in some pairs of passes vary, and why. It tells what a larger run would find.
type Noise struct {
	Total float64 // the variance of one task's difference, allowing for clusters

	// Split reports whether both sides repeated some task. If not, the next three are unknown.
	Split            bool
	Between          float64 // the part of Total that more attempts would leave
	WithinA, WithinB float64 // the variance of one attempt at a task

	tasks, clusters float64
	step            float64 // the usual size of a task's difference, where it has one
}

// NoiseOf takes at least one pair.
func NoiseOf(pairs []Pair) Noise {
	d := differencesOf(pairs)
	n := Noise{tasks: float64(len(pairs)), clusters: float64(len(d.sums)), step: 1}
	n.Total = d.variance * n.tasks

	var sizes, squares float64
	a, b := make([]Tally, len(pairs)), make([]Tally, len(pairs))
	for i, pair := range pairs {
		a[i], b[i] = pair.A, pair.B
		sizes, squares = sizes+math.Abs(pair.Difference()), squares+pair.Difference()*pair.Difference()
	}
	if sizes > 0 {
		n.step = squares / sizes
	}
	withinA, ofMeanA, okA := within(a)
	withinB, ofMeanB, okB := within(b)
	if okA && okB {
		n.Split, n.WithinA, n.WithinB, n.Between = true, withinA, withinB, max(n.Total-ofMeanA-ofMeanB, 0)
	}
	return n
}

// within estimates the variance of one attempt, and of a task's mean, from the tasks that were repeated.
func within(tasks []Tally) (ofAttempt, ofMean float64, ok bool) {
	var repeated, inverseAttempts float64
	for _, t := range tasks {
		k := float64(t.Attempts)
		inverseAttempts += 1 / k
		if k > 1 {
			repeated++
			ofAttempt += t.mean() * (1 - t.mean()) * k / (k - 1)
		}
	}
	if repeated == 0 {
		return 0, 0, false
	}
	ofAttempt /= repeated
	return ofAttempt, ofAttempt * inverseAttempts / float64(len(tasks)), true
}

// Detectable is about the smallest true difference that [Paired] would find 4 times in 5. Above 1, it would find none.
//
// Besides the usual formula it has two floors, for tasks that mostly tie: a real difference would bring
// a variance of its own, and must outweigh the tasks that were not seen.
func (n Noise) Detectable() float64 {
	unseen := unseenShare(n.clusters, Alpha)
	return max(math.Sqrt(powerFactor*n.Total/n.tasks), powerFactor*n.step/n.clusters, unseen/(1-unseen))
}

// TasksFor is how many tasks in all, with the same attempts, would make a difference above 0 detectable.
func (n Noise) TasksFor(difference float64) int {
	clusters := max(powerFactor*n.step/difference, clustersToOutweigh(difference))
	return int(math.Ceil(max(powerFactor*n.Total/(difference*difference), clusters*n.tasks/n.clusters)))
}

// AttemptsFor is how many attempts by each side at the same tasks would make a difference above 0 detectable.
// It is 0 if no number would, or if that is unknown.
func (n Noise) AttemptsFor(difference float64) int {
	room := n.tasks*difference*difference/powerFactor - n.Between
	if !n.Split || room <= 0 || n.clusters < clustersToOutweigh(difference) {
		return 0
	}
	return int(math.Ceil((n.WithinA + n.WithinB) / room))
}

// clustersToOutweigh is the sample size at which the [unseenShare] of tasks could just cancel a difference.
func clustersToOutweigh(difference float64) float64 {
	return -math.Log(Alpha/2) / math.Log1p(difference)
}
