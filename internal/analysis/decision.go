package analysis

// A Decision is where a run that stops once decided has got to.
type Decision struct{}

func (s *Summary) decide() {}
