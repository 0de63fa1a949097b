package harbor

// A config is a task.toml. A field of type any takes several forms, or is accepted and not used.
type config struct {
	SchemaVersion any `toml:"schema_version"`
	Version       any `toml:"version"`

	Source   string         `toml:"source"`
	Metadata map[string]any `toml:"metadata"`
	Task     struct {
		Name        string   `toml:"name"`
		Version     string   `toml:"version"`
		Description string   `toml:"description"`
		Authors     any      `toml:"authors"`
		Keywords    []string `toml:"keywords"`
	} `toml:"task"`

	Environment environmentTable `toml:"environment"`
	Agent       phaseTable       `toml:"agent"`
	Verifier    verifierTable    `toml:"verifier"`
	Solution    struct {
		Env map[string]string `toml:"env"`
	} `toml:"solution"`

	Artifacts []any       `toml:"artifacts"`
	Steps     []stepTable `toml:"steps"`
	Strategy  string      `toml:"multi_step_reward_strategy"`
}

type stepTable struct {
	Name        string        `toml:"name"`
	Agent       phaseTable    `toml:"agent"`
	Verifier    verifierTable `toml:"verifier"`
	MinReward   any           `toml:"min_reward"`
	Healthcheck *healthTable  `toml:"healthcheck"`
	Artifacts   []any         `toml:"artifacts"`
}

type networkKeys struct {
	NetworkMode  string   `toml:"network_mode"`
	AllowedHosts []string `toml:"allowed_hosts"`
}

type phaseTable struct {
	networkKeys

	Timeout *float64 `toml:"timeout_sec"`
	User    any      `toml:"user"`
}

type verifierTable struct {
	phaseTable

	Env         map[string]string `toml:"env"`
	Mode        string            `toml:"environment_mode"`
	Environment *environmentTable `toml:"environment"`
	Collect     []struct {
		Command string   `toml:"command"`
		Service string   `toml:"service"`
		Timeout *float64 `toml:"timeout_sec"`
		User    any      `toml:"user"`
	} `toml:"collect"`
}

type environmentTable struct {
	networkKeys

	AllowInternet *bool    `toml:"allow_internet"`
	BuildTimeout  *float64 `toml:"build_timeout_sec"`
	DockerImage   string   `toml:"docker_image"`
	OS            string   `toml:"os"`

	CPUs      *float64 `toml:"cpus"`
	MemoryMB  *float64 `toml:"memory_mb"`
	Memory    string   `toml:"memory"`
	StorageMB *float64 `toml:"storage_mb"`
	Storage   string   `toml:"storage"`
	GPUs      float64  `toml:"gpus"`
	GPUTypes  []string `toml:"gpu_types"`
	TPU       any      `toml:"tpu"`

	Env         map[string]string `toml:"env"`
	Workdir     string            `toml:"workdir"`
	SkillsDir   string            `toml:"skills_dir"`
	Healthcheck *healthTable      `toml:"healthcheck"`
	MCPServers  []mcpTable        `toml:"mcp_servers"`
}

type healthTable struct {
	Command       string   `toml:"command"`
	Interval      *float64 `toml:"interval_sec"`
	Timeout       *float64 `toml:"timeout_sec"`
	StartPeriod   float64  `toml:"start_period_sec"`
	StartInterval *float64 `toml:"start_interval_sec"`
	Retries       *int     `toml:"retries"`
}

type mcpTable struct {
	Name      string            `toml:"name"`
	Transport string            `toml:"transport"`
	URL       string            `toml:"url"`
	Command   string            `toml:"command"`
	Args      []string          `toml:"args"`
	Headers   map[string]string `toml:"headers"`
}
