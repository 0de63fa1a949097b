package trial

// A counterpart is what a trial must remember of whoever answers the agent.
type counterpart struct {
	replies []string // still to come
}

// seatCounterpart is called before the first state is read.
func (t *Trial) seatCounterpart() {
	if t.Task.Counterpart != nil {
		t.replies = t.Task.Counterpart.Script
	}
}

func (t *Trial) addCounterpartState(map[string]any) {}
