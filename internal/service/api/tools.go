package api

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/trialbox/trialbox/internal/tool"
	"github.com/trialbox/trialbox/internal/trajectory"
)

// argumentNames returns the argument for each parameter, and that for the body, which is "" if its fields are arguments themselves.
func (op *operation) argumentNames() (parameters []string, body string) {
	taken := map[string]bool{}
	for _, p := range op.Parameters {
		parameters = append(parameters, safeName(p.Name, maxName, p.Name, taken))
	}
	if op.Body == nil {
		return parameters, ""
	}
	spread := len(op.Body.Properties) > 0 && op.Body.AnyOf == nil
	for name := range op.Body.Properties {
		spread = spread && !taken[name] && len(name) <= maxName && !notInNames.MatchString(name)
	}
	if spread {
		return parameters, ""
	}
	return parameters, safeName("body", maxName, "body", taken)
}

// arguments returns the parameters of the operation's tool.
func (op *operation) arguments() *shape {
	all := &shape{Type: "object", Properties: map[string]*shape{}, AdditionalProperties: false}
	names, body := op.argumentNames()
	for i, p := range op.Parameters {
		if all.Properties[names[i]] = p.Shape; p.Required {
			all.Required = append(all.Required, names[i])
		}
	}
	switch {
	case body != "":
		if all.Properties[body] = op.Body; op.BodyRequired {
			all.Required = append(all.Required, body)
		}
	case op.Body != nil:
		all.include(op.Body)
		for _, name := range op.Body.Required {
			if op.Body.Properties[name] != nil {
				all.Required = append(all.Required, name)
			}
		}
	}
	return all
}

func (s *server) Tools() []tool.Tool {
	s.toolsOnce.Do(func() {
		for _, op := range s.Operations {
			s.tools = append(s.tools, trajectory.Tool{Description: op.Description, Parameters: op.arguments().encode()})
		}
	})
	tools := make([]tool.Tool, len(s.Operations))
	for i, op := range s.Operations {
		described := s.tools[i]
		described.Name = s.at.Tool(op.Name)
		tools[i] = tool.FromSchema(described, func(_ context.Context, arguments json.RawMessage) (tool.Result, error) {
			return s.handle(s.requestOf(op, arguments)).result(), nil
		})
	}
	return tools
}

func (s *server) requestOf(op *operation, arguments json.RawMessage) *request {
	given, _ := decode(arguments).(row)
	r := &request{op: op, method: op.Method, caller: s.Access.Agent, params: row{}}
	names, body := op.argumentNames()
	for i, p := range op.Parameters {
		if value, ok := given[names[i]]; ok {
			r.params[p.Name] = value
			delete(given, names[i])
		}
	}
	if body != "" {
		r.body = given[body]
	} else if op.Body != nil {
		r.body = given
	}
	r.path = placeholder.ReplaceAllStringFunc(op.Path, func(name string) string { return url.PathEscape(text(r.params[strings.Trim(name, "{}")])) })
	if len(arguments) > maxBody {
		r.unreadable = tooLarge()
	}
	return r
}

func (r response) result() tool.Result {
	status := fmt.Sprintf("%d %s", r.status, cmp.Or(http.StatusText(r.status), "Error"))
	if r.status >= http.StatusBadRequest {
		return tool.Failure("%s: %s", status, r.problem)
	}
	if r.body == nil {
		return tool.Text(status)
	}
	result := tool.JSON(r.body)
	if p := r.page; p != nil && p.end() < p.total {
		result.Output += fmt.Sprintf("\nThese are %d to %d of %d. Ask for the next page, or narrow the search.", p.offset+1, p.end(), p.total)
	}
	return result
}
