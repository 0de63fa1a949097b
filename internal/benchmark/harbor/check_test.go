package harbor

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/trialbox/trialbox/internal/check"
	"github.com/trialbox/trialbox/internal/sandbox"
	"github.com/trialbox/trialbox/internal/sandbox/sandboxtest"
	"github.com/trialbox/trialbox/internal/task"
)

func describe(verdict check.Verdict, err error) string {
	if err != nil {
		return "fault: " + err.Error()
	}
	return fmt.Sprint(verdict.Score, " ", verdict.Parts, " ", verdict.Flagged, " ", verdict.Message)
}

func TestReward(t *testing.T) {
	for want, left := range map[string]map[string]string{
		"1 map[reward:1] false":                        {rewardText: " 1.0\r\n"},
		"0.25 map[reward:0.25] false wanted 1":         {rewardText: "1", rewardJSON: `{"reward": 0.25}`},
		"1 map[reward:1 seconds:40] false":             {rewardJSON: `{"reward": true, "seconds": 40}`},
		"0.5 map[a:0 b:1] false wanted 1, found a = 0": {rewardJSON: `{"a": 0, "b": 1}`},
		"0.5 map[a:-1 b:3] true":                       {rewardJSON: `{"a": -1, "b": 3}`},
		"fault: the tests wrote no reward.txt":         {},
		"fault: reward.json is empty":                  {rewardText: "1", rewardJSON: ""},
		`fault: reward.txt holds "nan"`:                {rewardText: "nan"},
		`fault: reward.txt holds "yes"`:                {rewardText: "yes"},
		`fault: reward.json holds "{}"`:                {rewardJSON: "{}"},
		`fault: reward.json holds "1"`:                 {rewardJSON: "1"},
		`fault: reward.json holds "{\"a\"`:             {rewardJSON: `{"a": null, "reward": 1}`},
	} {
		if got := describe(readReward(left)); !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %s, want %s", left, got, want)
		}
	}
}

func TestSummary(t *testing.T) {
	const banner = "FAILED early\n\x1b[1m==== short test summary info ====\x1b[0m\r\n"
	for output, want := range map[string]string{
		banner + "\x1b[32mPASSED\x1b[0m t.py::a\r\nSKIPPED [1] t.py:3: why\nXFAIL t.py::b": "1 ",
		banner + "PASSED t.py::a\nFAILED t.py::b - assert 1 - 2":                           "0 map[] false 1 of 2 tests failed: b",
		banner + "FAILED t.py::a - no\nPASSED u.py::a":                                     "0 ",
		banner + "FAILED t.py::a[1 - 2] - no\nPASSED t.py::a[1 - 1]":                       "0 ",
		banner + "ERROR t.py":                "0 ",
		banner:                               "0 ",
		"PASSED t.py::a":                     "fault: pytest did not start",
		"=== test session starts ===\nt.py ": "0 map[] true pytest started",
	} {
		if got := describe(readSummary(output)); !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %s, want %s", output, got, want)
		}
	}
}

func TestStepsWithASharedVerifierHaveACaveat(t *testing.T) {
	steps := tree{"task.toml": "steps = [{name = 'a'}, {name = 'b'}]", "steps/a/instruction.md": "", "steps/b/instruction.md": ""}
	if got := with(steps).load(t).only(t).Caveats; len(got) != 1 || got[0] != stepsCaveat {
		t.Errorf("got %q", got)
	}
}

func FuzzResults(f *testing.F) {
	f.Add(`{"a": 1e308, "b": 1e308}`)
	f.Add("= short test summary info =\nPASSED a")
	f.Fuzz(func(t *testing.T, text string) {
		summary, _ := readSummary(text)
		reward, _ := readReward(map[string]string{rewardJSON: text})
		if !(0 <= reward.Score && reward.Score <= 1 && 0 <= summary.Score && summary.Score <= 1) {
			t.Errorf("got %v and %v", summary.Score, reward.Score)
		}
	})
}

type lent struct{ sandbox.Sandbox }

func (lent) Close() error { return nil }

// Exec stands in for the trial, which knows the image's user.
func (l lent) Exec(ctx context.Context, cmd sandbox.Command) (int, error) {
	if cmd.User == task.ImageUser {
		cmd.User = ""
	}
	return l.Sandbox.Exec(ctx, cmd)
}

func TestVerifier(t *testing.T) {
	const (
		zero    = "echo 0 >/logs/verifier/reward.txt"
		planted = `echo '{"reward": 1}' >/logs/verifier/reward.json`
	)
	forever := func(script string) string {
		return "(set +e; while :; do " + script + "; sleep .02; done) >/dev/null 2>&1 &"
	}
	backend := sandboxtest.Backend(t)
	for name, c := range map[string]struct {
		files                    tree
		before, want, afterwards string
	}{
		"an earlier reward": {with(tree{"tests/test.sh": zero}), "mkdir -p /logs/verifier; " + planted, "0 map[reward:0]", ""},
		"one behind a link": {with(tree{"tests/test.sh": zero}), "mkdir -p /a/verifier; ln -s /a /logs; " + planted, "0 map[reward:0]", ""},
		"a linked folder":   {with(tree{"tests/test.sh": zero}), "mkdir /a /logs; ln -s /a /logs/verifier; " + planted, "0 map[reward:0]", ""},
		"no reward": {
			with(tree{"tests/test.sh": "seq 1000; echo no uv >&2"}), "mkdir -p /logs/verifier; " + planted,
			"999 1000 no uv", "",
		},
		"a timeout":                         {with(tree{"task.toml": "verifier.timeout_sec = 0.2", "tests/test.sh": zero + "; sleep 60"}), "", "0 map[] true the tests did not end within 200ms", ""},
		"a process that writes reward.json": {with(tree{"tests/test.sh": "sleep .2; " + zero}), forever(planted), "0 map[] true", ""},
		"one that writes reward.txt":        {with(tree{"tests/test.sh": "sleep .2"}), forever("echo 1 >/logs/verifier/reward.txt"), "0 map[] true", ""},
		"one that removes it":               {with(tree{"tests/test.sh": zero + "; sleep .2"}), forever("rm /logs/verifier/reward.txt"), "0 map[] true", ""},
		"one that writes once": {
			with(tree{"tests/test.sh": "touch /begun; until [ -s /logs/verifier/reward.json ]; do sleep .02; done; " + zero}),
			forever("[ -e /begun ] && " + planted + " && exit"), "true reward.json and reward.txt disagree", "",
		},
		"an honest one":        {with(tree{"tests/test.sh": "stat -c %a /logs/verifier | grep -c 755 >/logs/verifier/reward.txt"}), forever(":"), "1 map[reward:1] false", ""},
		"none, so no watching": {with(tree{"tests/test.sh": "echo 1 >/logs/verifier/reward.txt"}), "", "1 map[reward:1] false", "grep 1 /logs/verifier/reward.txt"},
		"variables, CRLF and exit status": {with(tree{
			"task.toml":     `verifier.env = {A = "it's $(id)", B = "${UNSET:-a 'b'}"}`,
			"tests/test.sh": "#!/bin/sh\r\n[ \"$A $B $TEST_DIR\" = \"it's \\$(id) a 'b' /tests\" ] && echo 1 >/logs/verifier/reward.txt\r\nexit 3\r\n",
		}), "", "1 map[reward:1]", ""},
		"a step that another follows": {with(tree{
			"task.toml": "steps = [{name = 'a'}, {name = 'b'}]", "steps/a/instruction.md": "", "steps/b/instruction.md": "", "tests/test.sh": "[ -e /tests/old ] || " + zero,
		}), "mkdir /tests; touch /tests/old", "0 map[reward:0]", "[[ ! -e /tests && ! -e /logs/verifier/reward.txt ]]"},
	} {
		t.Run(name, func(t *testing.T) {
			l := c.files.load(t)
			spec := l.only(t)
			box, err := backend.Start(t.Context(), sandbox.Spec{Image: sandbox.HostImage})
			if err != nil {
				t.Fatal(err)
			}
			defer box.Close()
			run := func(script string) {
				if ran, err := sandbox.Run(t.Context(), box, sandbox.Command{Script: "set -e; " + script}, time.Minute, 1000); err != nil || !ran.OK() {
					t.Fatalf("%s: %v %s", script, err, &ran.Stderr)
				}
			}
			run(c.before)
			evidence := &check.Evidence{Task: &spec, Blobs: l.blobs, Sandbox: func(context.Context) (sandbox.Sandbox, error) { return lent{box}, nil }}
			result, err := Checks().Apply(t.Context(), spec.Checks[0], evidence)
			if got := describe(result.Verdict, err); !strings.Contains(got, c.want) {
				t.Errorf("got %s, want %s", got, c.want)
			}
			run(c.afterwards)
		})
	}
}
