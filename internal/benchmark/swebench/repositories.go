package swebench

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// tests says how the instance's tests are run: by its own command, or as the official harness runs its repository's.
func (in instance) tests() (testRun, error) {
	left, gone, err := patchedFiles(in.TestPatch)
	if err != nil {
		return testRun{}, fmt.Errorf("its test_patch is not a patch: %w", err)
	}
	run := testRun{BaseCommit: in.BaseCommit, TestPatch: in.TestPatch, TestFiles: slices.Concat(left, gone)}
	if in.TestCommand != "" {
		return in.ownTests(run)
	}
	repo, ok := officialRepository(in.Repo, in.Version)
	if !ok {
		return run, fmt.Errorf("%q is not one of SWE-bench's twelve repositories; give the instance a test_command, or leave it out with --task", in.Repo)
	}
	run.Official, run.Format, run.Install = true, repo.format, repo.install
	run.Command = repo.test + " " + shellescape.QuoteCommand(testTargets(in.Repo, left))
	return run, nil
}

func (in instance) ownTests(run testRun) (testRun, error) {
	run.Command, run.Format = in.TestCommand, cmp.Or(strings.ToLower(in.TestFormat), guessFormat(in.TestCommand))
	if !slices.Contains([]string{pytestFormat, goFormat, junitFormat}, run.Format) {
		return run, fmt.Errorf("there is no test format %q; use %s, %s or %s", in.TestFormat, pytestFormat, goFormat, junitFormat)
	}
	return run.guarding(in.Patch)
}

func guessFormat(command string) string {
	switch {
	case strings.Contains(command, junitVariable):
		return junitFormat
	case strings.Contains(command, "go test"):
		return goFormat
	}
	return pytestFormat
}

type repository struct{ install, test, format string }

// officialRepository has the commands of the swebench package's release 4.1.0, the last to hold them.
func officialRepository(name, version string) (repository, bool) {
	const pip, pytest = "python -m pip install ", "pytest -rA"
	r := repository{install: pip + "-e .", test: pytest, format: firstWordFormat}
	major, _, _ := strings.Cut(version, ".")
	switch name {
	case "astropy/astropy":
		r.install, r.format = pip+"-e .[test] --verbose", wholeNameFormat
		if major == "0" || major == "1" {
			r.test += " -vv -o console_output_style=classic --tb=no"
		}
	case "django/django":
		r = django(r, major, version)
	case "matplotlib/matplotlib":
		r.format = matplotlibFormat
		if version == "3.8" || version == "3.9" {
			r.install = pip + "--no-build-isolation -e .[dev]"
		} else if major == "1" || major == "2" {
			r.install = "python setup.py build; python setup.py install"
		}
	case "mwaskom/seaborn":
		r.test, r.format = "pytest --no-header -rA", seabornFormat
	case "psf/requests":
		r.install, r.format = pip+".", shortPathFormat
	case "pylint-dev/pylint":
		r.format = shortPathFormat
	case "scikit-learn/scikit-learn":
		r.install, r.format = pip+"-v --no-use-pep517 --no-build-isolation -e .", wholeNameFormat
	case "sphinx-doc/sphinx":
		r = repository{pip + "-e .[test]", "tox --current-env -epy39 -v --", wholeNameFormat}
	case "sympy/sympy":
		r.test, r.format = "PYTHONWARNINGS=ignore::UserWarning,ignore::SyntaxWarning bin/test -C --verbose", sympyFormat
	case "pallets/flask", "pydata/xarray", "pytest-dev/pytest":
	default:
		return r, false
	}
	return r, true
}

func django(r repository, major, version string) repository {
	const locale = "LANG=en_US.UTF-8 LC_ALL=en_US.UTF-8 LANGUAGE=en_US:en "
	r.test, r.format = "./tests/runtests.py --verbosity 2", djangoFormat
	if version != "1.9" {
		r.test += " --settings=test_sqlite --parallel 1"
	}
	switch major {
	case "1", "2":
		r.install = "python setup.py install"
		if !slices.Contains([]string{"1.4", "1.5", "1.6"}, version) {
			r.test = locale + "PYTHONIOENCODING=utf8 " + r.test
		}
	case "3":
		r.install, r.test = "sed -i '/en_US.UTF-8/s/^# //' /etc/locale.gen && locale-gen; "+r.install, locale+r.test
	}
	return r
}

// testTargets returns the arguments that choose the tests of some files.
func testTargets(repo string, files []string) (targets []string) {
	data := []string{".json", ".png", "csv", ".txt", ".md", ".jpg", ".jpeg", ".pkl", ".yml", ".yaml", ".toml"}
	for _, file := range files {
		if slices.ContainsFunc(data, func(ending string) bool { return strings.HasSuffix(file, ending) }) {
			continue
		}
		if repo == "django/django" {
			file = strings.ReplaceAll(strings.TrimPrefix(strings.TrimSuffix(file, ".py"), "tests/"), "/", ".")
		}
		targets = append(targets, file)
	}
	return targets
}
