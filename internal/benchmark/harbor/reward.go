package harbor

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/trialbox/trialbox/internal/check"
	"github.com/trialbox/trialbox/internal/plain"
)

const (
	rewardJSON = "reward.json"
	rewardText = "reward.txt"
	mainReward = "reward"
)

// readReward makes a verdict of the files that a verifier left.
func readReward(left map[string]string) (check.Verdict, error) {
	name, values := rewardJSON, map[string]any{}
	if _, ok := left[name]; !ok {
		name = rewardText
	}
	text, ok := left[name]
	switch text = strings.TrimSpace(text); {
	case !ok:
		return check.Verdict{}, fmt.Errorf("the tests wrote no %s or %s in %s", rewardText, rewardJSON, verifierLogs)
	case text == "":
		return check.Verdict{}, fmt.Errorf("%s is empty", name)
	case name == rewardText:
		if value, err := strconv.ParseFloat(text, 64); err == nil {
			values[mainReward] = value
		}
	case json.Unmarshal([]byte(text), &values) != nil:
		values = nil
	}
	rewards := map[string]float64{}
	for key, value := range values {
		if reward, ok := number(value); ok {
			rewards[key] = reward
		}
	}
	if len(values) == 0 || len(rewards) < len(values) {
		wanted := map[string]string{rewardText: "a number", rewardJSON: "an object of numbers"}[name]
		return check.Verdict{}, fmt.Errorf("%s holds %s, which is not %s", name, check.Quote(text), wanted)
	}
	return score(rewards), nil
}

// score is the reward of that name or else the mean of all, each held between 0 and 1.
func score(rewards map[string]float64) check.Verdict {
	counted := slices.Sorted(maps.Keys(rewards))
	if _, ok := rewards[mainReward]; ok {
		counted = []string{mainReward}
	}
	verdict := check.Verdict{Parts: rewards}
	var other []string
	for _, name := range counted {
		held := min(max(rewards[name], 0), 1)
		verdict.Score += held
		verdict.Flagged = verdict.Flagged || held != rewards[name]
		if rewards[name] != 1 {
			other = append(other, fmt.Sprintf("%s = %v", name, rewards[name]))
		}
	}
	verdict.Score /= float64(len(counted))
	if other != nil {
		verdict.Message = plain.Line("wanted 1, found "+strings.Join(other, ", "), maxEnding)
	}
	return verdict
}

// number reads a finite number as JSON or TOML gives it.
func number(value any) (float64, bool) {
	switch value := value.(type) {
	case float64:
		return value, !math.IsNaN(value) && !math.IsInf(value, 0)
	case int64:
		return float64(value), true
	case bool:
		return map[bool]float64{true: 1}[value], true
	}
	return 0, false
}

var (
	pytestStart   = pattern(`=+ test session starts =+|ImportError while loading conftest`)
	summaryBanner = pattern(`(?i)=+\s*short test summary info\s*=+`)
	summaryLine   = pattern(`(?m)^[ \t]*(PASSED|XFAIL|SKIPPED|FAILED|XPASS|ERROR):?[ \t]+(?:\S*?::)?(\S.*?)(?: - .*)?\r?$`)
)

// readSummary passes a run of pytest that names some tests in its summary, and none that failed.
func readSummary(output string) (check.Verdict, error) {
	output = ansi.Strip(output)
	sections := summaryBanner().Split(output, 2)
	switch {
	case len(sections) == 2:
	case pytestStart().MatchString(output):
		return flag("pytest started, but printed no summary"), nil
	default:
		return check.Verdict{}, errors.New("pytest did not start")
	}
	lines := summaryLine().FindAllStringSubmatch(sections[1], -1)
	if lines == nil {
		return check.Failf("pytest's summary names no tests"), nil
	}
	var failed []string
	for _, line := range lines {
		if line[1] == "FAILED" || line[1] == "XPASS" || line[1] == "ERROR" {
			failed = append(failed, line[2])
		}
	}
	if len(failed) > 0 {
		return check.Failf("%d of %s failed: %s", len(failed), plain.Count(len(lines), "test"), plain.Line(strings.Join(failed, ", "), maxEnding)), nil
	}
	return check.Verdict{Score: 1}, nil
}
