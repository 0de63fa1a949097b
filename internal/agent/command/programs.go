package command

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/trialbox/trialbox/internal/agent"
	"github.com/trialbox/trialbox/internal/plain"
	"github.com/trialbox/trialbox/internal/sandbox"
)

var (
	requirementForm = regexp.MustCompile(`^(\w[\w.+-]*)(?: *>= *v?(\d+(?:\.\d+)*))?$`)
	versionForm     = regexp.MustCompile(`\d+(\.\d+)+`)
)

// A requirement is a program of the host's, written as NAME or NAME>=VERSION.
type requirement struct{ name, least string }

func (r *requirement) UnmarshalText(text []byte) error {
	parts := requirementForm.FindStringSubmatch(string(text))
	if parts == nil {
		return fmt.Errorf("%q is not a program's name; write it like node or node>=20.1", text)
	}
	*r = requirement{name: parts[1], least: parts[2]}
	return nil
}

func (r requirement) MarshalText() ([]byte, error) {
	return []byte(strings.TrimSuffix(r.name+">="+r.least, ">=")), nil
}

func (r requirement) String() string {
	if r.least == "" {
		return r.name
	}
	return r.name + " " + r.least + " or later"
}

// findPrograms takes each program from the host's PATH, and sees it work in a sandbox.
func findPrograms(ctx context.Context, required []requirement, means agent.Means) (k kit, err error) {
	if len(required) == 0 {
		return k, nil
	}
	for _, program := range required {
		if err := k.bring(program); err != nil {
			return k, err
		}
	}
	if err := admit(k.mounts, means.Private); err != nil {
		return k, fmt.Errorf("for its programs, %w", err)
	}
	box, err := k.start(ctx, means.Host.Sandboxes)
	if err != nil {
		return k, err
	}
	defer box.Close()
	for _, program := range required {
		if err := k.try(ctx, box, program); err != nil {
			return k, err
		}
	}
	return k, nil
}

// bring mounts what a program needs, unless it is part of the host image.
func (k *kit) bring(program requirement) error {
	found, err := exec.LookPath(program.name)
	if err != nil {
		return fmt.Errorf("it needs %s, which is not on PATH; install it, or add its folder to PATH", program)
	}
	file, err := filepath.EvalSymlinks(found)
	if err != nil {
		return err
	}
	if slices.ContainsFunc([]string{"/usr", "/bin", "/sbin"}, func(dir string) bool { return within(dir, file) }) {
		return nil
	}
	if prefix, bin, ok := installation(file); ok {
		k.add(sandbox.Mount{Source: prefix, Target: prefix}, bin)
	} else {
		k.add(sandbox.Mount{Source: file, Target: found}, filepath.Dir(found))
	}
	return nil
}

// installation returns the folder that a program was installed in with its libraries, and where its commands are.
// There is none for a program that stands alone, as in ~/.local/bin, beside which lie the user's own files.
func installation(file string) (prefix, bin string, ok bool) {
	if prefix, _, ok := strings.Cut(file, "/lib/node_modules/"); ok {
		file = filepath.Join(prefix, "bin", filepath.Base(file))
	}
	bin = filepath.Dir(file)
	prefix = filepath.Dir(bin)
	return prefix, bin, filepath.Base(prefix) != ".local" && (exists(prefix+"/lib") || exists(prefix+"/libexec"))
}

// try notes a program's version, and refuses one that is too old or does not start.
func (k *kit) try(ctx context.Context, box sandbox.Sandbox, program requirement) error {
	const cannotStart = 126 // and above
	ask := sandbox.Command{Script: k.script(`"$1" --version 2>&1`), Args: []string{program.name}}
	said, err := sandbox.Run(ctx, box, ask, time.Minute, 4<<10)
	if err != nil {
		return err
	}
	output := strings.TrimSpace(said.Stdout.String())
	version := versionForm.FindString(output)
	switch {
	case said.Exit >= cannotStart || program.least != "" && (!said.OK() || version == ""):
		return fmt.Errorf("it needs %s, but in a sandbox `%s --version` says %q; put another first on PATH",
			program, program.name, plain.Line(output, 200))
	case program.least != "" && slices.Compare(numbers(version), numbers(program.least)) < 0:
		return fmt.Errorf("it needs %s, and the one on PATH is %s; install a newer one, and put it first on PATH", program, version)
	}
	k.versions = append(k.versions, program.name+" "+version)
	return nil
}

// numbers returns the parts of a version, with missing ones as zeros.
func numbers(version string) []int {
	parts := make([]int, 4)
	for i, part := range strings.SplitN(version, ".", len(parts)) {
		parts[i], _ = strconv.Atoi(part)
	}
	return parts
}
