package trial

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/tool"
	"github.com/trialbox/trialbox/internal/trajectory"
)

func TestOutputIsCutForEachCallAndEachStep(t *testing.T) {
	const limit, size = 4096, 1 << 20
	spec := task.Task{Environment: task.Environment{Image: "none"}, Limits: task.Limits{Output: limit}}.WithDefaults()
	attempt, err := new(Host).Start(t.Context(), Order{Task: &spec})
	if err != nil {
		t.Fatal(err)
	}
	defer attempt.Close()
	attempt.modelSeen = true
	attempt.tools = []tool.Tool{{Tool: trajectory.Tool{Name: "dump"}, Call: func(context.Context, string) (tool.Result, error) {
		return tool.Result{Output: "start" + strings.Repeat("x", size-8) + "end"}, nil
	}}}
	for range 2 {
		attempt.steps++
		for i := range 20 {
			got, err := attempt.CallTool(trajectory.ToolRequest{Name: "dump", Arguments: fmt.Sprint(i)})
			if err != nil || !got.Truncated || got.Bytes != size || !strings.HasPrefix(got.Output, "start") || !strings.Contains(got.Output, "end") {
				t.Fatalf("call %d: %v, %.200v", i, err, got)
			}
			if n := len(got.Output); i < 3 && (n < limit || n > limit+50) || i > 3 && (n > limit/10 || !strings.HasSuffix(got.Output, crowded)) {
				t.Errorf("call %d gave %d bytes", i, n)
			}
		}
	}
}
