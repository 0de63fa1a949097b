package remote

import (
	"encoding/json"
	"net/url"
	"regexp"
	"strings"
)

// The names that a template may use, besides secrets and the trial's variables.
const (
	nameMessage      = "message"
	nameMessages     = "messages"
	nameConversation = "conversation"
	nameSession      = "session"
	nameToken        = "token"
	nameGateway      = "gateway"
	nameModel        = "model"
)

// envPrefix marks a secret, which comes from this machine's environment.
const envPrefix = "env."

var (
	placeholder  = regexp.MustCompile(`\{\{ *([^{}"]*?) *\}\}`)
	variableName = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)
)

// isVariable reports whether a name is one of a trial's variables. They are in
// capitals, so that a misspelt name of the other sort is known before any set-up has run.
func isVariable(name string) bool { return variableName.MatchString(name) }

func namesIn(template string) []string {
	var names []string
	for _, match := range placeholder.FindAllStringSubmatch(template, -1) {
		names = append(names, match[1])
	}
	return names
}

// values binds names to text, or to other things that JSON can hold. Only the session is ever missing.
type values map[string]any

// assignments reads a list of NAME=value.
func assignments(list []string) values {
	v := values{}
	for _, entry := range list {
		name, value, _ := strings.Cut(entry, "=")
		v[name] = value
	}
	return v
}

func (v values) text(name string) string {
	switch value := v[name].(type) {
	case nil:
		return ""
	case string:
		return value
	default:
		encoded, _ := json.Marshal(value) // messages, or a number that came as JSON
		return string(encoded)
	}
}

// fill substitutes in one pass, so that a value is never read as a template.
func fill(template string, value func(name string) string) string {
	return placeholder.ReplaceAllStringFunc(template, func(match string) string { return value(namesIn(match)[0]) })
}

// fillURL escapes each value so that it is one piece of a path or of a query alike.
func (v values) fillURL(template string) string {
	return fill(template, func(name string) string { return strings.ReplaceAll(url.QueryEscape(v.text(name)), "+", "%20") })
}

// fillJSON returns a copy of parsed JSON with its strings filled. One that is a placeholder
// and no more takes the value's own type or, as a field with no value yet, is left out.
func (v values) fillJSON(template any) any {
	switch template := template.(type) {
	case string:
		if match := placeholder.FindStringSubmatch(template); match != nil && match[0] == template {
			return v[match[1]]
		}
		return fill(template, v.text)
	case []any:
		filled := make([]any, len(template))
		for i, item := range template {
			filled[i] = v.fillJSON(item)
		}
		return filled
	case map[string]any:
		filled := map[string]any{}
		for key, field := range template {
			if value := v.fillJSON(field); value != nil || field == nil {
				filled[fill(key, v.text)] = value
			}
		}
		return filled
	default:
		return template
	}
}
