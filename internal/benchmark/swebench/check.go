package swebench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/trialbox/trialbox/internal/blob"
	"github.com/trialbox/trialbox/internal/check"
	"github.com/trialbox/trialbox/internal/plain"
	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/task"
)

const (
	kindName = "swebench"
	maxPatch = 64 << 20
)

// Checks returns the kinds that loaded tasks use.
func Checks() check.Kinds {
	kind := check.NewKind("SWE-bench's evaluation of a patch.", newChecker).RunningProgram()
	kind.Internal = true
	return check.Kinds{kindName: kind}
}

// An evaluation passes a change that makes the named tests pass.
type evaluation struct {
	testRun

	FailToPass []string `json:"fail_to_pass"`
	PassToPass []string `json:"pass_to_pass,omitempty"`
}

func newChecker(e evaluation) (check.Checker, error) {
	if logReader(e.Format) == nil {
		return nil, fmt.Errorf("this version cannot read test logs of the format %q; upgrade Trialbox", e.Format)
	}
	return e, nil
}

func (evaluation) Describe() string { return "the named tests pass" }

func (e evaluation) Check(ctx context.Context, evidence *check.Evidence) (check.Verdict, error) {
	patch, err := readPatch(ctx, evidence.Blobs, evidence.Files)
	if _, rejected := errors.AsType[rejection](err); rejected {
		return check.Failf("%v", err), nil
	} else if err != nil {
		return check.Verdict{}, err
	}
	var fault error // of the instance, which InSandbox would lay on the agent
	verdict, err := evidence.InSandbox(ctx, func(box sandbox.Sandbox) (check.Verdict, error) {
		ran, err := bench{box, time.Duration(evidence.Task.Limits.CheckTime)}.test(ctx, e.testRun, strings.NewReader(patch))
		if _, rejected := errors.AsType[rejection](err); rejected {
			return check.Failf("%v", err), nil
		}
		if fault = err; err != nil {
			return check.Verdict{}, err
		}
		found := logReader(e.Format)(ran.Stdout.String())
		switch {
		case ran.TimedOut || len(found) == 0:
			return check.Failf("wanted the tests' results, found %s", evidence.Ending(ran)), nil
		case e.Official && ran.Exit != 0 && !found.anyFailed():
			return check.Failf("the log shows no test that failed, yet the tests ended with %s", evidence.Ending(ran)), nil
		}
		return e.verdict(found), nil
	})
	if fault != nil {
		return check.Verdict{}, fault
	}
	return verdict, err
}

func (e evaluation) verdict(found results) check.Verdict {
	unfixed := slices.DeleteFunc(slices.Clone(e.FailToPass), func(name string) bool { return found.of(name) == passed })
	broken := slices.DeleteFunc(slices.Clone(e.PassToPass), func(name string) bool {
		return found.of(name) == passed || e.Official && found.of(name) == skipped
	})
	counts := fmt.Sprintf("FAIL_TO_PASS %d of %d, PASS_TO_PASS %d of %d",
		len(e.FailToPass)-len(unfixed), len(e.FailToPass), len(e.PassToPass)-len(broken), len(e.PassToPass))
	wanting := slices.Concat(unfixed, broken)
	if len(wanting) == 0 {
		return check.Verdict{Score: 1, Message: counts}
	}
	var named []string
	for _, name := range wanting[:min(len(wanting), maxShown)] {
		named = append(named, fmt.Sprintf("%s (%s)", plain.Line(name, 160), found.of(name)))
	}
	if more := len(wanting) - maxShown; more > 0 {
		named = append(named, fmt.Sprintf("and %d more", more))
	}
	return check.Failf("%s: %s", counts, strings.Join(named, ", "))
}

// readPatch returns the agent's change from a trial's evidence.
func readPatch(ctx context.Context, blobs blob.Store, evidence task.Files) (string, error) {
	i := slices.IndexFunc(evidence, func(file task.File) bool { return file.Path == patchPath && file.Digest != "" })
	switch {
	case i < 0:
		return "", rejection{errors.New("no patch could be taken from what the agent left")}
	case evidence[i].Size > maxPatch:
		return "", rejection{fmt.Errorf("the agent's patch is larger than %s", task.Size(maxPatch))}
	}
	data, err := blob.Read(ctx, blobs, evidence[i].Digest)
	return string(data), err
}
