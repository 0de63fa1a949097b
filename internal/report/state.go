package report

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/trialbox/trialbox/internal/check"
)

// maxStateSize is the largest state, in bytes of JSON, that is shown as a diff.
const maxStateSize = 1 << 20

// state shows how the task's state differed when the agent ended, if it could be read then.
func (p *page) state(states check.States) {
	if states.Final == nil {
		return
	}
	if max(len(states.Initial), len(states.Final)) > maxStateSize && !bytes.Equal(states.Initial, states.Final) {
		p.heading("State", "too large to compare here; it is in `trialbox show --json`")
		return
	}
	_, hunks, changed := strings.Cut(udiff.Unified("before", "after", laidOut(states.Initial), laidOut(states.Final)), "\n@@")
	if !changed {
		p.heading("State", "unchanged")
		return
	}
	p.heading("State", "before and after")
	p.quote("@@"+hunks, longQuote, diffStyle)
}

// decodeState keeps every digit of a number.
func decodeState(state json.RawMessage) (value any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(state))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

// laidOut gives each value a line, with keys in order, so that only real changes differ.
func laidOut(state json.RawMessage) string {
	var text strings.Builder
	if value, err := decodeState(state); err != nil || writeJSON(&text, value) != nil {
		return string(state)
	}
	return text.String()
}
