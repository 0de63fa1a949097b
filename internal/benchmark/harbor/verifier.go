package harbor

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"

	"github.com/trialbox/trialbox/internal/task"
)

const stepsCaveat = "Some Harbor tasks have several steps and a shared verifier. A process that the agent leaves running can copy the tests for use in a later step."

// addVerifier gives a stage its check, its tests and the place where they run.
func (f *folder) addVerifier(ctx context.Context, t *task.Task, c config, m machine, s step) {
	at := s.at.at("verifier")
	v := verifier{
		Script: f.exportLine(at.at("env"), c.verifierEnv(s)) + path.Join(testsDir, testScript),
		User:   cmp.Or(f.user(at, s.Verifier.User), f.user("verifier", c.Verifier.User)),
		Empty:  s.Name != "",
	}
	policy := either(f.policy(at, s.Verifier.networkKeys), f.policy("verifier", c.Verifier.networkKeys))
	inImage := false
	if cmp.Or(f.mode(at, s.Verifier), f.mode("verifier", c.Verifier)) == "separate" {
		t.Grader, inImage = f.grader(ctx, c, s)
		t.Grader.Network.Grading, v.User = policy, cmp.Or(v.User, t.Grader.User)
	} else {
		t.Grading, t.Environment.Network.Grading = task.InPlace, policy
		v.User, v.Remove = cmp.Or(v.User, m.User), !s.last
		if v.Remove && !slices.Contains(f.caveats, stepsCaveat) {
			f.caveats = append(f.caveats, stepsCaveat)
		}
	}
	if !inImage {
		t.Hidden = f.files(ctx, "tests", "")
		if s.Name != "" {
			t.Hidden = overlay(t.Hidden, f.files(ctx, path.Join(s.dir, "tests"), ""))
		}
		if !slices.ContainsFunc(t.Hidden, func(file task.File) bool { return file.Path == testScript }) {
			f.refuse(path.Join(s.dir, "tests", testScript), "the task needs this file; add it")
		}
	}
	t.Checks = v.checks()
}

func (c config) verifierEnv(s step) map[string]string {
	env := map[string]string{"TEST_DIR": testsDir}
	maps.Copy(env, c.Verifier.Env)
	maps.Copy(env, s.Verifier.Env)
	return env
}

// mode returns shared, separate, or nothing if a table leaves that open.
func (f *folder) mode(at key, table verifierTable) string {
	switch at = at.at("environment_mode"); {
	case table.Mode != "" && table.Mode != "shared" && table.Mode != "separate":
		f.refuseKey(at, "%q is not a mode; use shared or separate", table.Mode)
	case table.Mode == "shared" && table.Environment != nil:
		f.refuseKey(at, "a shared verifier has no environment of its own; remove that table, or use separate")
	case table.Environment != nil:
		return "separate"
	}
	return table.Mode
}

// grader returns a separate verifier's machine, and whether its image has the tests.
func (f *folder) grader(ctx context.Context, c config, s step) (env *task.Environment, hasTests bool) {
	at, table := key("environment"), c.Environment
	table.DockerImage = ""
	if s.Verifier.Environment != nil {
		at, table = s.at.at("verifier.environment"), *s.Verifier.Environment
	} else if c.Verifier.Environment != nil {
		at, table = "verifier.environment", *c.Verifier.Environment
	}
	dir := path.Join(s.dir, "tests")
	if !f.has(dir) {
		dir = "tests"
	}
	hasTests = f.defines(dir) || table.DockerImage != "" && !f.has(path.Join(dir, testScript))
	if table.DockerImage == "" && !f.defines(dir) {
		dir, table.DockerImage = environmentDir, c.Environment.DockerImage
	}
	m := f.machine(ctx, at, table, dir)
	if m.Skills = ""; len(m.Sidecars) > 0 {
		f.need("several services for a separate verifier")
	}
	return &m.Environment, hasTests
}
