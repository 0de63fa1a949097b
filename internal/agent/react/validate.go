package react

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/plain"
	"github.com/trialbox/trialbox/internal/schema"
	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/trial"
)

const longestViolation = 1000

// A validator holds tool calls to their schemas, and counts retries. A nil one finds no violation.
type validator struct {
	parameters, returns map[string]*schema.Schema // by tool; nil takes anything
	retries             int

	step    map[string]string // for each tool called in this step, its first violation or nothing
	strikes map[string]int    // for each tool, how many of the steps that called it had a violation, in a row
}

func newValidator(tools []trajectory.Tool, retries int) *validator {
	v := &validator{
		parameters: map[string]*schema.Schema{}, returns: map[string]*schema.Schema{},
		retries: retries, step: map[string]string{}, strikes: map[string]int{},
	}
	for _, t := range tools {
		v.parameters[t.Name], v.returns[t.Name] = compile(t.Parameters), compile(t.Returns)
	}
	return v
}

// arguments returns what is wrong with a request, or nothing.
func (v *validator) arguments(req trajectory.ToolRequest) string {
	if v == nil {
		return ""
	}
	return v.note(req.Name, violation(v.parameters[req.Name], cmp.Or(req.Arguments, "{}")))
}

// result returns what is wrong with the product of a call that did not fail, or nothing.
func (v *validator) result(result trial.ToolResult) string {
	if v == nil || result.Failed {
		return ""
	}
	return v.note(result.Name, violation(v.returns[result.Name], result.Value))
}

func (v *validator) note(name, violation string) string {
	v.step[name] = cmp.Or(v.step[name], violation)
	return violation
}

// endStep says why the agent must stop, if a tool's retries have run out.
// Calls made together count once, since the model has not yet been told of any.
func (v *validator) endStep() string {
	if v == nil {
		return ""
	}
	defer clear(v.step)
	for _, name := range slices.Sorted(maps.Keys(v.step)) {
		if v.step[name] == "" {
			delete(v.strikes, name)
		} else if v.strikes[name]++; v.strikes[name] > v.retries {
			return fmt.Sprintf("%s did not fit its schema in %s running: %s", name, plain.Count(v.strikes[name], "step"), v.step[name])
		}
	}
	return ""
}

// compile returns nil for a schema that is missing or unusable, which is not the agent's doing.
func compile(data json.RawMessage) *schema.Schema {
	compiled, _ := schema.Compile(data)
	return compiled
}

// violation lists the ways in which text departs from a schema.
func violation(wanted *schema.Schema, text string) string {
	if wanted == nil {
		return ""
	}
	var value any
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		return "not JSON: " + err.Error()
	}
	return plain.Line(strings.Join(wanted.Problems(value), "; "), longestViolation)
}
