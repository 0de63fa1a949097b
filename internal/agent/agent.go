// Package agent holds the agents that Trialbox brings, and the ways to bring one's own.
// Each is a client of a trial, which records and limits it.
package agent

import (
	"reflect"
)

// A Kind is a sort of agent, and describes itself for agent files, their schema and the docs.
type Kind struct {
	Summary  string
	Settings reflect.Type // a struct whose fields an agent file may set beside name, kind and model
	Model    ModelUse
}

// Kinds maps the name of a kind to it.
type Kinds map[string]Kind

// ModelUse says whether a kind of agent takes a model.
type ModelUse int

// The uses of a model.
const (
	NoModel ModelUse = iota
	NeedsModel
)
