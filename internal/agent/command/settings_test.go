package command

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestRequirementsSurviveStorage(t *testing.T) {
	for written, want := range map[string]string{"node": "node", "node >= v20.1": "node>=20.1", "g++>=12": "g++>=12", "node>20": "", "/bin/sh": "", "": ""} {
		var r requirement
		err := r.UnmarshalText([]byte(written))
		if got, _ := r.MarshalText(); string(got) != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %q, %v; want %q", written, got, err, want)
		}
	}
}

func TestVersionsCompareAsNumbers(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want int
	}{{"3.9.18", "3.10", -1}, {"20.0", "20.0.0", 0}, {"22.16.1", "22.16", 1}} {
		if got := slices.Compare(numbers(c.a), numbers(c.b)); got != c.want {
			t.Errorf("%s against %s: got %d, want %d", c.a, c.b, got, c.want)
		}
	}
}

func TestOnlyAnInstallationIsMountedWhole(t *testing.T) {
	home := t.TempDir()
	for _, dir := range []string{"nvm/v22/lib", "pyenv/libexec", ".local/lib"} {
		if err := os.MkdirAll(filepath.Join(home, dir), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	for file, want := range map[string]string{
		"nvm/v22/bin/node": "nvm/v22", "nvm/v22/lib/node_modules/npm/bin/npm-cli.js": "nvm/v22", "pyenv/shims/python3": "pyenv",
		".local/bin/uv": "", ".cargo/bin/rg": "",
	} {
		if prefix, _, ok := installation(filepath.Join(home, file)); ok != (want != "") || ok && prefix != filepath.Join(home, want) {
			t.Errorf("%s: got %s, %t; want %q", file, prefix, ok, want)
		}
	}
}
