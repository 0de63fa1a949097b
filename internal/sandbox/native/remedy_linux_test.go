package native

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestRemedy(t *testing.T) {
	const denied = "mount on /: permission denied"
	ubuntu := fstest.MapFS{"proc/sys/kernel/apparmor_restrict_unprivileged_userns": {Data: []byte("1\n")}}
	for _, c := range []struct {
		machine fstest.MapFS
		problem string
		root    bool
		want    string
	}{
		{ubuntu, denied, false, "apparmor_restrict_unprivileged_userns=0"},
		{ubuntu, denied, true, "need user namespaces"},
		{ubuntu, "fork: no space left on device", false, "no more namespaces"},
		{ubuntu, "pipe: too many open files", false, "lower --parallel"},
		{fstest.MapFS{"proc/sys/kernel/unprivileged_userns_clone": {Data: []byte("0\n")}}, denied, false, "userns_clone=1"},
		{fstest.MapFS{".dockerenv": {}}, denied, true, "this container"},
	} {
		if got := remedy(c.machine, c.problem, c.root); !strings.Contains(got, c.want) {
			t.Errorf("%q: got %q, want %q in it", c.problem, got, c.want)
		}
	}
}

func TestCheckKernel(t *testing.T) {
	for release, old := range map[string]bool{"4.18.0-553.el8": true, "5.10.0": true, "5.14.0-427.el9": false, "6.1.0": false} {
		if err := checkKernel(release); (err != nil) != old {
			t.Errorf("%s: got %v", release, err)
		}
	}
}
