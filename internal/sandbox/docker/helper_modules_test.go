package docker_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// The helper is built with no download, from what installing Trialbox left in the module cache.
func TestTheHelperNeedsNoModuleThatOtherSystemsLack(t *testing.T) {
	modules := func(system, pkg string) []string {
		cmd := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}", pkg)
		cmd.Env = append(os.Environ(), "GOOS="+system, "CGO_ENABLED=0")
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.Fields(string(out))
	}
	for _, system := range []string{"darwin", "windows"} {
		installed := modules(system, ".")
		for _, module := range modules("linux", "./helper") {
			if !slices.Contains(installed, module) {
				t.Errorf("the helper needs %s, which a build for %s does not fetch", module, system)
			}
		}
	}
}
