package task

import "github.com/trialbox/trialbox/internal/sandbox"

// Places and names that task files rely on.
const (
	Workspace = "/workspace"
	HiddenDir = "/hidden"
	NoImage   = "none"
	NoNetwork = "none"
)

// A Shell says how long the bash tool's shell lives.
type Shell string

// The lives of a shell.
const (
	FreshShell      Shell = "fresh"
	PersistentShell Shell = "persistent"
)

// An Environment is the machine that a task starts on.
type Environment struct {
	Image      string            `json:"image,omitempty" jsonschema:"host (the default) is this machine's programs with none of its data. none is no sandbox and no shell."`
	Setup      []string          `json:"setup,omitempty" jsonschema:"A shell script, or a list of them, run in the workspace before the agent starts. Each must exit 0."`
	Needs      []string          `json:"needs,omitempty" jsonschema:"Programs that the host image must have, such as python3. A run says which are missing before it starts."`
	Network    string            `json:"network,omitempty" jsonschema:"none (the default): the sandbox has only its own loopback."`
	Env        map[string]string `json:"env,omitempty" jsonschema:"Variables for every command in the sandbox."`
	Workdir    string            `json:"workdir,omitempty" jsonschema:"Where the agent's commands and the checks start. The default is /workspace."`
	Shell      Shell             `json:"shell,omitempty" jsonschema:"fresh (the default) starts a new shell for each bash call. persistent keeps one, with its directory and variables."`
	ShellStart string            `json:"shell_start,omitempty" jsonschema:"Typed into a persistent shell before the agent's first command."`
}

// HasSandbox reports whether trials get a machine.
func (e Environment) HasSandbox() bool { return e.Image != NoImage }

func (e Environment) withDefaults() Environment {
	setDefault(&e.Image, sandbox.HostImage)
	setDefault(&e.Network, NoNetwork)
	setDefault(&e.Workdir, Workspace)
	setDefault(&e.Shell, FreshShell)
	return e
}
