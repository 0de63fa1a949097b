package inject

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/trialbox/trialbox/internal/tool"
	"github.com/trialbox/trialbox/internal/trajectory"
)

const loginPath = "/login"

// atLogin allows for an API's base path.
func (c call) atLogin() bool { return strings.HasSuffix(c.path, loginPath) }

func loginTool(service string) string { return service + "_login" }

// Tools returns the tools behind the faults, with any that the faults need. Each has its service's name in owners,
// or "" if it is the sandbox's. It is an error if a fault matches none of them, and no endpoint.
func (in *Injector) Tools(tools []tool.Tool, owners []string) ([]tool.Tool, error) {
	if len(in.faults) == 0 {
		return tools, nil
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	calls := make([]call, len(tools))
	for i, offered := range tools {
		calls[i] = call{service: owners[i], tool: offered.Name}
		if at := slices.IndexFunc(in.endpoints, func(e endpoint) bool { return e.fetcher == offered.Name }); at >= 0 {
			calls[i].fetcher, calls[i].host = true, in.endpoints[at].Host
		}
	}
	for _, f := range in.faults {
		if err := in.bind(f, calls); err != nil {
			return nil, fmt.Errorf("the task's fault %d: %w", f.index+1, err)
		}
	}
	tools = slices.Clone(tools)
	for _, service := range in.logins {
		if login := (call{service: service, tool: loginTool(service)}); !slices.Contains(calls, login) {
			tools, calls = append(tools, newLogin(service)), append(calls, login)
		}
	}
	for i, c := range calls {
		tools[i] = in.wrap(tools[i], c)
	}
	return tools, nil
}

func (in *Injector) bind(f *fault, tools []call) (err error) {
	if f.On == "" {
		return nil
	}
	var services []string
	if f.on, services, err = in.resolve(f.On, tools); err != nil || f.Kind != trajectory.ExpireLogin {
		return err
	}
	if f.Until != "" {
		until, _, err := in.resolve(f.Until, tools)
		f.logins = []Target{until}
		return err
	}
	if slices.Contains(services, "") {
		return fmt.Errorf("%q matches a tool of the sandbox, which has no login; add until: with the call that renews it", f.On)
	}
	in.logins = append(in.logins, services...)
	for _, service := range services {
		f.logins = append(f.logins, Target{name: loginTool(service)})
	}
	for _, e := range in.endpoints {
		if slices.Contains(services, e.service) {
			f.logins = append(f.logins, Target{method: http.MethodPost, host: strings.ToLower(e.Host), path: "*" + loginPath})
		}
	}
	return nil
}

func (in *Injector) resolve(text string, tools []call) (target Target, services []string, err error) {
	if target, err = ParseTarget(text); err != nil {
		return target, nil, err
	}
	if services = target.bind(tools, in.endpoints); len(services) > 0 {
		return target, services, nil
	}
	var known []string
	for _, c := range tools {
		known = append(known, c.tool)
	}
	for _, e := range in.endpoints {
		known = append(known, e.Host)
	}
	return target, nil, fmt.Errorf("%q matches no tool and no HTTP host; there are %s", text, strings.Join(known, ", "))
}

func newLogin(service string) tool.Tool {
	return tool.New(loginTool(service), "Log in to "+service+" with the saved credentials, and start a new session.",
		func(context.Context, struct{}) (tool.Result, error) { return tool.Text(loggedIn), nil })
}

const loggedIn = `{"logged_in":true}`

// wrap leaves a result's Value whole, since that is what the tool's Returns describes.
func (in *Injector) wrap(offered tool.Tool, c call) tool.Tool {
	inner, paged := offered.Call, slices.ContainsFunc(in.faults, func(f *fault) bool {
		return f.Kind == trajectory.Paged && (f.on.matches(c) || c.fetcher && glob(f.on.host, strings.ToLower(c.host)))
	})
	if paged {
		offered.Parameters = withPageParameter(offered.Parameters)
	}
	offered.Call = func(ctx context.Context, arguments string) (result tool.Result, err error) {
		var page pageRequest
		if paged {
			if page, arguments, err = pageOfArguments(arguments); err != nil {
				return tool.Failure("the arguments of %s are wrong: %v", c.tool, err), nil
			}
		}
		got := in.pass(c.with(arguments), page, func() reply {
			result, err = inner(ctx, arguments)
			return reply{body: result.Output, value: result.Value, failed: result.Failed || err != nil}
		})
		if got.refusal != nil {
			return tool.Failure("%v", got.refusal), err
		}
		if got.body != result.Output {
			result = tool.Result{Output: got.body, Value: got.value}
		}
		return result, err
	}
	return offered
}

// with gives a call its arguments, or makes a fetcher's the request that its url and post ask for.
func (c call) with(arguments string) call {
	if !c.fetcher {
		c.arguments = arguments
		return c
	}
	written := strings.TrimPrefix(strings.TrimSpace(gjson.Get(arguments, "url").Str), c.host)
	address, err := (&url.URL{Path: "/"}).Parse(written)
	if err != nil {
		return c // the tool will refuse it
	}
	c.method, c.path = http.MethodGet, address.Path
	c.query, _ = url.QueryUnescape(address.RawQuery) // a broken one matches nothing
	if gjson.Get(arguments, "post").Str != "" {
		c.method = http.MethodPost
	}
	return c
}

// withPageParameter keeps the order of the other properties, which models follow when they fill them in.
func withPageParameter(schema json.RawMessage) json.RawMessage {
	const property = `{"type":"integer","minimum":1,"description":"Which page of a long result to return. The default is 1."}`
	text := strings.TrimSpace(string(schema))
	if !gjson.Parse(text).IsObject() {
		text = `{"type":"object"}`
	}
	properties := gjson.Get(text, "properties")
	if !properties.IsObject() {
		return json.RawMessage(withField(text, "properties", withField("{}", pageParameter, property)))
	}
	return json.RawMessage(replace(text, properties, withField(properties.Raw, pageParameter, property)))
}

// pageOfArguments takes the page out of a tool's arguments. What is not an object is left for the tool to refuse.
func pageOfArguments(arguments string) (page pageRequest, rest string, err error) {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(arguments), &fields) != nil || fields == nil {
		return pageRequest{}, arguments, nil //nolint:nilerr // see above
	}
	number := gjson.ParseBytes(fields[pageParameter]).String()
	delete(fields, pageParameter)
	others, _ := json.Marshal(fields) // it was JSON a moment ago
	page, err = newPageRequest(number, string(others))
	return page, string(others), err
}
