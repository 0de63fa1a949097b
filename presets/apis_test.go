package presets_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/presets"
)

// TestOtherAPIs runs a preset that lists several APIs over each after the first, which [TestPresets] covers.
func TestOtherAPIs(t *testing.T) {
	if os.Getenv("TRIALBOX_TEST_PRESETS") == "" {
		t.Skip("TRIALBOX_TEST_PRESETS is not set; this needs Node.js and its package registry")
	}
	several := regexp.MustCompile(`(?m)^api: \[\w+, (.+)\]$`)
	files, _ := fs.Glob(presets.FS, "*.yaml")
	for _, file := range files {
		text, err := presets.FS.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		match := several.FindSubmatch(text)
		if match == nil {
			continue
		}
		name := strings.TrimSuffix(file, ".yaml")
		for api := range strings.SplitSeq(string(match[1]), ", ") {
			t.Run(name+"/"+api, func(t *testing.T) {
				t.Parallel()
				narrowed := filepath.Join(t.TempDir(), file)
				if err := os.WriteFile(narrowed, bytes.Replace(text, match[0], []byte("api: "+api), 1), 0o644); err != nil {
					t.Fatal(err)
				}
				_, manner := load(t, name)
				model := &scriptedModel{manner: manner, used: map[string]trajectory.Usage{}}
				trials := run(t, narrowed, api, model)
				checkSolved(t, trials["solve"], manner)
				if got, want := trials["solve"].Tokens, model.used["solve"]; got != (tokens{want.Input(), want.CacheRead, want.Output}) {
					t.Errorf("solve: counted %+v, but the model reported %+v", got, want)
				}
				if got := trials["repeat"]; got.Stop != trajectory.Loop {
					t.Errorf("repeat: want a loop, got %s", got)
				}
			})
		}
	}
}
