package gateway

import _ "embed"

// ToolCommandPath is where a sandbox gets [ToolCommand].
const ToolCommandPath = "/usr/local/bin/trialbox-tool"

// ToolCommand is a bash script that calls the task's tools, for agents that have only a shell.
//
//go:embed trialbox-tool
var ToolCommand string
