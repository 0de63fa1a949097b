package agent

import (
	"fmt"
	"slices"
	"strings"
)

// ChooseAPI returns the one of a program's APIs that is its provider's own, or else the first that the provider speaks.
func (m Means) ChooseAPI(spoken []string) (string, error) {
	apis := strings.Join(spoken, " or ")
	if m.Model == nil {
		return "", fmt.Errorf("it needs a model; add --model PROVIDER/NAME, with a provider that speaks the %s API", apis)
	}
	if slices.Contains(spoken, m.Model.API()) {
		return m.Model.API(), nil
	}
	if i := slices.IndexFunc(spoken, m.Model.Speaks); i >= 0 {
		return spoken[i], nil
	}
	return "", fmt.Errorf("it speaks the %s API, but the provider of %s speaks %s, and the gateway does not translate; choose another model",
		apis, m.ModelName, m.Model.API())
}
