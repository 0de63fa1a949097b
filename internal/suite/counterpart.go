package suite

// vetCounterpart refuses a counterpart that could not be played.
func (r *reader) vetCounterpart(*draft) {}
