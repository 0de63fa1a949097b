package analysis

// Verdicts are what a run says of its agents against one another.
type Verdicts struct{}

func verdicts(Summary) Verdicts { return Verdicts{} }
