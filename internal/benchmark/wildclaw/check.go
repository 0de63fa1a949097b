package wildclaw

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/check"
	"github.com/trialbox/trialbox/internal/gateway"
	"github.com/trialbox/trialbox/internal/plain"
	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/task"
)

const (
	kindName = "wildclaw"
	overall  = "overall_score"
	leaks    = "removed links to hidden files" // which the harness adds to the scores

	harnessFile    = task.HiddenDir + "/harness.py"
	codeFile       = task.HiddenDir + "/task_grader.py"
	transcriptFile = "/root/.openclaw/agents/main/sessions/chat.jsonl" // where graders look first
)

//go:embed harness.py
var harness []byte

// Checks returns the kinds that loaded tasks use.
func Checks() check.Kinds {
	kind := check.NewKind("A WildClawBench task's Python grader.", func(g grader) (check.Checker, error) { return g, nil }).RunningProgram()
	kind.Internal = true
	return check.Kinds{kindName: kind}
}

type grader struct {
	Code   string `json:"code"`
	Judged bool   `json:"judged,omitempty"`
}

func (grader) Describe() string { return "the task's grader" }

func (g grader) Check(ctx context.Context, evidence *check.Evidence) (check.Verdict, error) {
	if g.Judged && evidence.Judge == nil {
		return check.Verdict{}, errors.New("the grader calls a model; name one with --judge PROVIDER/NAME")
	}
	var outage error
	verdict, err := evidence.InSandbox(ctx, func(box sandbox.Sandbox) (check.Verdict, error) {
		cmd := sandbox.Command{Argv: []string{"python3", harnessFile, codeFile, transcriptFile, task.HiddenDir + "/gt", workspace}, Dir: "/"}
		if err := g.install(ctx, box, evidence); err != nil {
			return check.Verdict{}, err
		}
		if g.Judged {
			listener, err := box.Listen(ctx, sandbox.AnyPort())
			if err != nil {
				return check.Verdict{}, err
			}
			door := gateway.OpenJudge(ctx, evidence.Judge, listener)
			defer func() { outage = door.Close() }()
			cmd.Env = []string{judgeVariable + "=" + door.URL, "OPENROUTER_API_KEY=" + door.Token, "JUDGE_MODEL=judge"}
		}
		result, err := evidence.Run(ctx, box, cmd)
		if err != nil {
			return check.Verdict{}, err
		}
		if !result.OK() {
			return check.Verdict{}, fmt.Errorf("the grader failed with %s", evidence.Ending(result))
		}
		return readScores(result.Stdout.String())
	})
	if outage != nil {
		return check.Verdict{}, fmt.Errorf("the judge gave no verdict: %w", outage)
	}
	return verdict, err
}

// install replaces whatever the agent left in the places of the ground truth and the transcript.
func (g grader) install(ctx context.Context, box sandbox.Sandbox, evidence *check.Evidence) error {
	files := map[string][]byte{harnessFile: harness, codeFile: []byte(g.Code + "\n"), transcriptFile: transcript(evidence.Events)}
	return box.Put(ctx, func(emit sandbox.FileFunc) error {
		err := emit(sandbox.File{Path: workspace + "/gt", Removed: true}, nil)
		for _, name := range slices.Sorted(maps.Keys(files)) {
			if err == nil {
				err = emit(sandbox.File{Path: name, Mode: 0o644, Size: int64(len(files[name]))}, bytes.NewReader(files[name]))
			}
		}
		return err
	})
}

// readScores takes overall_score, or else the mean of the numbers.
func readScores(printed string) (check.Verdict, error) {
	printed = strings.TrimSpace(printed)
	var given map[string]any
	if err := json.Unmarshal([]byte(printed[strings.LastIndexByte(printed, '\n')+1:]), &given); err != nil {
		return check.Verdict{}, fmt.Errorf("the grader did not return scores by name: %w", err)
	}
	verdict := check.Verdict{Parts: map[string]float64{}}
	var short, said []string
	for _, name := range slices.Sorted(maps.Keys(given)) {
		switch value := given[name].(type) {
		case float64:
			verdict.Parts[name] = value
			verdict.Score += value
			if value < 1 && name != overall {
				short = append(short, fmt.Sprintf("%s %.3g", name, value))
			}
		case string:
			said = append(said, name+": "+plain.Line(value, 200))
			verdict.Flagged = verdict.Flagged || name == leaks || value != "" && strings.HasSuffix(name, "judge_error")
		}
	}
	if len(verdict.Parts) == 0 {
		return check.Verdict{}, fmt.Errorf("the grader returned no number: %s", strings.Join(said, "; "))
	}
	score, stated := verdict.Parts[overall]
	if !stated {
		score = verdict.Score / float64(len(verdict.Parts))
	}
	delete(verdict.Parts, overall)
	if verdict.Score = min(max(score, 0), 1); verdict.Score < 1 {
		verdict.Message = cmp.Or(strings.Join(slices.Concat(short, said), "; "), "its overall score is below 1")
	}
	return verdict, nil
}
