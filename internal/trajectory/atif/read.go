package atif

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// Parse reads a document of any version 1. It is not a validator: it refuses only what it would misread.
func Parse(data []byte) (Trajectory, error) {
	var doc Trajectory
	var mistyped *json.UnmarshalTypeError
	err := json.Unmarshal(data, &doc)
	if errors.As(err, &mistyped) && !doc.ours() {
		// Another writer's extras may clash with ours, so only the rest can be at fault.
		err = json.Unmarshal(data, new(essentials))
	}
	switch {
	case doc.SchemaVersion != "" && !strings.HasPrefix(doc.SchemaVersion, "ATIF-v1."):
		return doc, fmt.Errorf("%.40q is not a version of ATIF that can be read; use %s", doc.SchemaVersion, Version)
	case err != nil:
		return doc, err
	case len(doc.Steps) == 0:
		return doc, errors.New("the trajectory has no steps")
	case !doc.ours():
		doc.forgetExtras()
	}
	return doc, nil
}

// essentials are the parts of a [Trajectory] that say what the agent did.
type essentials struct {
	Steps []struct {
		Source    Source `json:"source"`
		ToolCalls []struct {
			ID           string `json:"tool_call_id"`
			FunctionName string `json:"function_name"`
		} `json:"tool_calls"`
		Observation struct {
			Results []struct {
				SourceCallID string `json:"source_call_id"`
			} `json:"results"`
		} `json:"observation"`
	} `json:"steps"`
}

// forgetExtras keeps only the task, which anyone may set.
func (t *Trajectory) forgetExtras() {
	t.Extra = Extra{Task: t.Extra.Task}
	for i := range t.Steps {
		step := &t.Steps[i]
		step.Extra = StepExtra{}
		for j := range step.ToolCalls {
			step.ToolCalls[j].Extra = CallExtra{}
		}
		for j := range step.Observation.Results {
			step.Observation.Results[j].Extra = ResultExtra{}
		}
	}
}
