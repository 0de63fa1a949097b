package swebench

import (
	"context"
	_ "embed"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/trialbox/trialbox/internal/plain"
	"github.com/trialbox/trialbox/internal/sandbox"
)

const (
	junitVariable = "TRIALBOX_JUNIT_FILE"
	maxLog        = 64 << 20
)

//go:embed scripts/reset.sh
var resetScript string

// A testRun is how an instance's tests are put in place, run and read.
type testRun struct {
	BaseCommit string   `json:"base_commit"`
	TestPatch  string   `json:"test_patch,omitempty"`
	TestFiles  []string `json:"test_files,omitempty"`
	Guarded    []string `json:"guarded,omitempty"` // patterns of further files whose changes are left out
	Fix        string   `json:"fix,omitempty"`     // the reference patch, which may do what is guarded against
	Install    string   `json:"install,omitempty"`
	Command    string   `json:"command"`
	Format     string   `json:"format"`
	Official   bool     `json:"official,omitempty"` // the official harness's allowances hold
}

// A rejection is a change that the tests could not be run on.
type rejection struct{ error }

// A bench is a sandbox with the repository at its base commit.
type bench struct {
	sandbox.Executor

	timeout time.Duration // of each command
}

func (b bench) run(ctx context.Context, cmd sandbox.Command) (*sandbox.Result, error) {
	return sandbox.Run(ctx, b, cmd, b.timeout, maxLog)
}

// must wraps a failure of the command in blame.
func (b bench) must(ctx context.Context, cmd sandbox.Command, blame func(detail string) error) error {
	ran, err := b.run(ctx, cmd)
	if err == nil && !ran.OK() {
		return blame(plain.Line(ran.Stderr.String(), 300))
	}
	return err
}

var wildcard = regexp.MustCompile(`[*?[\\]`)

// test applies a change and the test patch, and runs the tests. Their log is the result's standard output.
func (b bench) test(ctx context.Context, r testRun, change io.Reader) (*sandbox.Result, error) {
	const apply = `patch=$(mktemp) && cat >"$patch" && { [ ! -s "$patch" ] || git apply --whitespace=nowarn "$@" "$patch"; } && rm "$patch"`
	broken := func(detail string) error {
		return fmt.Errorf("the test patch does not apply to the base commit: %s", detail)
	}
	rejected := func(detail string) error {
		return rejection{fmt.Errorf("the change does not apply beside the tests: %s", detail)}
	}

	var leftOut []string
	for _, file := range r.TestFiles {
		leftOut = append(leftOut, "--exclude="+wildcard.ReplaceAllString(file, `\$0`))
	}
	guard, err := r.newGuard()
	if err != nil {
		return nil, err
	}
	for _, file := range guard.settingsFiles() { // the first pattern that matches decides
		leftOut = append(leftOut, "--include="+wildcard.ReplaceAllString(file, `\$0`))
	}
	for _, pattern := range r.Guarded {
		leftOut = append(leftOut, "--exclude="+pattern)
	}
	steps := []struct {
		sandbox.Command

		blame func(string) error
	}{
		{sandbox.Command{Script: resetScript, Args: slices.Concat([]string{r.BaseCommit}, r.TestFiles)}, broken},
		{sandbox.Command{Script: apply, Stdin: strings.NewReader(r.TestPatch)}, broken},
	}
	for _, step := range steps {
		if err := b.must(ctx, step.Command, step.blame); err != nil {
			return nil, err
		}
	}
	err = guard.around(ctx, b, func() error {
		return b.must(ctx, sandbox.Command{Script: apply, Stdin: change, Args: append(leftOut, "--include=*")}, rejected)
	})
	if err != nil {
		return nil, err
	}
	if r.Install != "" { // it may fail, as upstream's may, and leave the image's installation in use
		if _, err := b.run(ctx, sandbox.Command{Script: activateConda + "\n" + r.Install, Env: []string{"PIP_NO_INDEX=1"}}); err != nil {
			return nil, err
		}
	}
	return b.run(ctx, sandbox.Command{Script: r.script()})
}

// script has the test command report each test.
func (r testRun) script() string {
	var prelude string
	switch r.Format {
	case pytestFormat:
		prelude = `export PYTEST_ADDOPTS="${PYTEST_ADDOPTS-} -rA --color=no --continue-on-collection-errors"`
	case goFormat:
		prelude = `export GOFLAGS="${GOFLAGS-} -json"`
	case junitFormat:
		prelude = fmt.Sprintf(`export %[1]s=$(mktemp -d)/junit.xml; trap 'printf %[2]q; cat "$%[1]s"' EXIT`, junitVariable, junitMark)
	}
	return strings.Join([]string{"exec 2>&1", activateConda, prelude, "(", r.Command, ")"}, "\n")
}
