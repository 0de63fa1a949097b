package analysis

// Failures say where a run's agents go wrong.
type Failures struct{}

func failures(Summary) Failures { return Failures{} }
