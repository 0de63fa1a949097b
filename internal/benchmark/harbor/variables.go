package harbor

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/trialbox/trialbox/internal/task"
)

var (
	variableName = pattern(`^[A-Za-z_]\w*$`)
	wholeValue   = pattern(`(?s)^\$\{([A-Za-z_]\w*)(:-([^}]*))?\}$`)
)

// hostValue reads a value that is nothing but ${NAME} or ${NAME:-fallback}.
func hostValue(value string) (host task.HostValue, ok bool) {
	parts := wholeValue().FindStringSubmatch(value)
	if parts == nil {
		return host, false
	}
	if host.From = parts[1]; parts[2] != "" {
		host.Fallback = &parts[3]
	}
	return host, true
}

func setVariable(env *task.Environment, name, value string) {
	if env.Env == nil {
		env.Env = map[string]string{}
	}
	env.Env[name] = value
	delete(env.HostEnv, name)
}

func setHostVariable(env *task.Environment, name string, value task.HostValue) {
	if env.HostEnv == nil {
		env.HostEnv = map[string]task.HostValue{}
	}
	env.HostEnv[name] = value
	delete(env.Env, name)
}

func setVariables(env *task.Environment, values map[string]string) {
	for name, value := range values {
		if host, ok := hostValue(value); ok {
			setHostVariable(env, name, host)
		} else {
			setVariable(env, name, value)
		}
	}
}

// requireHostValues has a run refused unless it passes the variables that the values need.
func requireHostValues(env *task.Environment, values map[string]string) {
	for _, value := range values {
		host, ok := hostValue(value)
		_, fixed := env.Env[host.From]
		if _, passed := env.HostEnv[host.From]; ok && host.Fallback == nil && !fixed && !passed {
			setHostVariable(env, host.From, host)
		}
	}
}

// exportLine returns shell that sets variables. Templates are left for that shell to expand,
// as every command has what the user passed with --env.
func (f *folder) exportLine(at key, values map[string]string) string {
	if len(values) == 0 {
		return ""
	}
	words := []string{"export"}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !variableName().MatchString(name) {
			f.refuseKey(at.at(name), "this cannot be a variable's name; use letters, digits and _")
		}
		word := shellescape.Quote(values[name])
		if host, ok := hostValue(values[name]); ok && host.Fallback != nil {
			word = fmt.Sprintf("${%s-%s}", host.From, shellescape.Quote(*host.Fallback))
		} else if ok {
			word = fmt.Sprintf("${%s?pass it with --env %[1]s}", host.From)
		}
		words = append(words, name+"="+word)
	}
	return strings.Join(words, " ") + "\n"
}
