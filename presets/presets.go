// Package presets holds the agent files for other people's agents, which the command line knows by name.
package presets

import "embed"

// FS has NAME.yaml for each preset.
//
//go:embed *.yaml
var FS embed.FS
