package cli_test

import (
	"crypto/sha256"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/trialbox/trialbox/internal/sandbox/native"
	"github.com/trialbox/trialbox/internal/sandbox/oci/ocitest"
)

// TestSharing runs the scripts that need servers. Each has $SITE, which serves its folder site/ over HTTPS,
// and $BASE, an image with bash in a registry. The command `offline` stops the first and has the second expect no more requests.
func TestSharing(t *testing.T) {
	backend := native.New(native.Options{})
	_, noSandbox := backend.Describe(t.Context())
	backend.Close()
	base := ocitest.Image(t, bashAlone(t))
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "sharing"),
		RequireExplicitExec: true,
		Condition:           func(string) (bool, error) { return noSandbox == nil, nil },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "json": jsonIs, "capture": capture,
			"offline": func(ts *testscript.TestScript, _ bool, _ []string) { ts.Value("offline").(func())() },
			"output": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
			},
			"sha256": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Setenv(args[0], fmt.Sprintf("%x", sha256.Sum256([]byte(ts.ReadFile(args[1])))))
			},
			"expand": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o600))
			},
		},
		Setup: func(env *testscript.Env) error {
			site, registry := httptest.NewTLSServer(http.FileServer(http.Dir(filepath.Join(env.WorkDir, "site")))), ocitest.NewRegistry(t)
			env.Defer(site.Close)
			env.Values["offline"] = func() {
				site.Close()
				before := registry.Requests.Load()
				env.Defer(func() {
					if more := registry.Requests.Load() - before; more > 0 {
						t.Errorf("the registry got %d requests after going offline", more)
					}
				})
			}
			certificate := filepath.Join(env.WorkDir, "site.pem")
			env.Vars = append(env.Vars, "SITE="+site.URL, "SSL_CERT_FILE="+certificate, "BASE="+registry.Serve(t, "base:1", base),
				"TRIALBOX_CACHE="+filepath.Join(env.WorkDir, "cache"), "DOCKER_HOST=unix://"+filepath.Join(env.WorkDir, "no-engine"))
			return os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: site.Certificate().Raw}), 0o600)
		},
	})
}

// bashAlone returns the files that this machine's bash needs.
func bashAlone(t *testing.T) map[string]string {
	t.Helper()
	libraries, err := exec.CommandContext(t.Context(), "ldd", "/bin/bash").Output()
	if err != nil {
		t.Skip("ldd cannot list the libraries of /bin/bash:", err)
	}
	files := map[string]string{}
	for _, path := range append(regexp.MustCompile(`/\S+`).FindAllString(string(libraries), -1), "/bin/bash") {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files[path] = string(content)
	}
	files["/bin/sh"] = files["/bin/bash"]
	return files
}
