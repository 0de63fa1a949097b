package trial

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"github.com/trialbox/trialbox/internal/plain"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
)

const (
	defaultRepeats = 6
	longestCycle   = 4
)

// waiting finds a pause in an action: sleep or wait as a word, also after an escaped line break or in a name like wait_for.
var waiting = regexp.MustCompile(`(?i)(^|[^a-z]|\\[nt])(sleep|wait)([^a-z]|$)`)

// A breaker notices actions that keep meeting the same results.
type breaker struct {
	task.Loop

	recent  []move                // the last longestCycle, newest last
	streaks [longestCycle + 1]int // by cycle length: how many moves in a row equalled the one that far back
	warned  bool
}

type move struct {
	sum     [sha256.Size]byte
	polling bool
}

// see takes an action with its result, and returns the length of the cycle that it makes a loop of, or 0.
func (b *breaker) see(action, result string) int {
	for _, noise := range b.Noise {
		result = noise.ReplaceAllString(result, "")
	}
	matches := func(pattern *regexp.Regexp) bool { return pattern.MatchString(action) }
	now := move{sha256.Sum256([]byte(action + "\x00" + result)), matches(waiting) || slices.ContainsFunc(b.Polling, matches)}
	for length := 1; length <= len(b.recent); length++ {
		if b.streaks[length]++; b.recent[len(b.recent)-length] != now {
			b.streaks[length] = 0
		}
	}
	b.recent = append(b.recent[max(len(b.recent)-longestCycle+1, 0):], now)

	for length := 1; length <= len(b.recent); length++ {
		polling := slices.ContainsFunc(b.recent[len(b.recent)-length:], func(m move) bool { return m.polling })
		if !polling && b.streaks[length] >= length*(b.repeats()-1) {
			clear(b.streaks[:])
			return length
		}
	}
	return 0
}

func (b *breaker) repeats() int { return max(cmp.Or(b.Repeats, defaultRepeats), 2) }

// watchForLoop stops a looping agent or, the first time if the task says so, leaves it a warning. The caller holds t.mu.
func (t *Trial) watchForLoop(action, result string) {
	length := t.breaker.see(action, result)
	if length == 0 {
		return
	}
	what := "the same action met the same result"
	if length > 1 {
		what = fmt.Sprintf("the same %d actions met the same results", length)
	}
	what = fmt.Sprintf("%s %d times in a row", what, t.breaker.repeats())
	if t.breaker.Warn && !t.breaker.warned {
		t.breaker.warned, t.warning = true, "[warning: "+what+"; try something else, or you will be stopped]"
		return
	}
	t.finish(trajectory.End{Stop: trajectory.Loop, Detail: what + ": " + plain.Line(action, 120)})
}

// TakeWarning returns, once, what the agent should be told about its looping, or nothing.
// The results of [Trial.CallTool] carry theirs already.
func (t *Trial) TakeWarning() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.takeWarning()
}

func (t *Trial) takeWarning() (warning string) {
	warning, t.warning = t.warning, ""
	if warning != "" {
		t.record(trajectory.Event{Note: &trajectory.Note{Kind: trajectory.Warning, Text: warning}})
	}
	return warning
}

// actionOf spells a request so that spacing and the order of its arguments make no difference.
func actionOf(req trajectory.ToolRequest) string { return req.Name + " " + canonical(req.Arguments) }

func canonical(arguments string) string {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(cmp.Or(arguments, "{}")), &fields) != nil {
		return arguments
	}
	sorted, _ := json.Marshal(fields) // it was JSON a moment ago
	return string(sorted)
}
