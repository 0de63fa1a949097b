package task

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestPolicyMistakes(t *testing.T) {
	for entries, want := range map[string]string{
		"": "", "none": "", "open localhost:80": "", "none a.test": "none cannot", "host": `unknown network "host"`,
		"Open": "unknown network", "a.test http://b.test": "is a URL",
	} {
		if err := Policy(strings.Fields(entries)).Validate(); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", entries, err, want)
		}
	}
}

func TestPrivateHosts(t *testing.T) {
	with := func(entries ...string) Environment { return Environment{Network: Network{Grading: entries}} }
	spec := Task{Environment: with("open", "a.test", "localhost:80"), Grader: new(with("10.0.0.1"))}
	spec.Environment.Sidecars = []Sidecar{{Environment: with("10.0.0.2", "localhost:80")}}
	spec.Stage = &Stage{Later: []Task{{Environment: with("10.0.0.3")}}}
	if diff := cmp.Diff([]string{"10.0.0.1", "10.0.0.2", "10.0.0.3", "localhost:80"}, spec.PrivateHosts()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
