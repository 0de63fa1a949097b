package pid1_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	_ "cel.dev/cel-go/cel"
	_ "github.com/santhosh-tekuri/jsonschema/v6"
	_ "github.com/xuri/excelize/v2"

	_ "github.com/trialbox/trialbox/internal/sandbox/native"
)

func TestTakesOverBeforeSlowPackagesInitialise(t *testing.T) {
	cmd := exec.Command(os.Args[0], "-test.run=^$")
	cmd.Env = append(os.Environ(), "GODEBUG=inittrace=1")
	trace, err := cmd.CombinedOutput()
	before, after, found := strings.Cut(string(trace), "/native/pid1 @")
	if err != nil || !found {
		t.Fatalf("%v\n%s", err, trace)
	}
	for _, slow := range []string{"cel.dev/cel-go/cel", "github.com/santhosh-tekuri/jsonschema/v6", "github.com/xuri/excelize/v2", "google.golang.org/protobuf/types/descriptorpb"} {
		if !strings.Contains(after, "init "+slow+" @") {
			t.Errorf("%s does not initialise after pid1, which comes after:\n%s", slow, before)
		}
	}
}
