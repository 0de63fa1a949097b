package inject

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/service"
)

// A call is one use of a service or of the sandbox, by whichever way it came.
type call struct {
	service string // empty for the sandbox
	tool    string // empty for a request that stands for none
	byPort  bool

	arguments string // of a tool, or the start of a request's body

	method, host, path, query string // over HTTP, or by a fetcher
	fetcher                   bool   // the tool stands for every page of its host
}

// name is the same for a tool and the requests that stand for it, and differs for each page of a site.
func (c call) name() string {
	if c.method == "" || c.tool != "" && !c.fetcher {
		return c.tool
	}
	return bounded(c.method + " " + c.host + c.path)
}

// A Target picks out calls: by service, by tool, or by method, host and path.
type Target struct {
	name string // a service, or a glob on tools

	method, host, path string   // globs, where there is no name
	tools              []string // those that stand for the same requests
}

var (
	nameForm     = regexp.MustCompile(`^[\w*.-]+$`)
	endpointForm = regexp.MustCompile(`(?i)^(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|\*)\s+(?:https?://)?([\w*.-]+)(?::\d+)?(/\S*)?$`)
)

// ParseTarget reads a fault's on or until.
func ParseTarget(text string) (Target, error) {
	text = strings.TrimSpace(text)
	if nameForm.MatchString(text) {
		return Target{name: strings.ToLower(text)}, nil
	}
	parts := endpointForm.FindStringSubmatch(text)
	if parts == nil {
		return Target{}, fmt.Errorf(`%q is not a service, a tool or a request; write it like shop, shop_get_* or "GET shop.example/orders*"`, text)
	}
	target := Target{method: strings.ToUpper(parts[1]), host: strings.ToLower(parts[2]), path: parts[3]}
	if target.path == "" {
		target.path = "*"
	} else if decoded, err := url.PathUnescape(target.path); err == nil {
		target.path = decoded
	}
	return target, nil
}

// Possible reports whether the target could match a call in a task that has these services, whose tools are not yet known.
func (t Target) Possible(services, sandboxTools []string) bool {
	if t.name == "" {
		return len(services) > 0
	}
	start, _, open := strings.Cut(t.name, "*")
	return slices.ContainsFunc(sandboxTools, func(name string) bool { return glob(t.name, name) }) ||
		slices.ContainsFunc(services, func(name string) bool {
			return t.name == name || strings.HasPrefix(start, name+"_") || open && strings.HasPrefix(name, start)
		})
}

func (t Target) matches(c call) bool {
	switch {
	case t.name != "":
		return t.name == c.service || c.tool != "" && glob(t.name, strings.ToLower(c.tool))
	case c.method == "":
		return slices.Contains(t.tools, c.tool)
	case strings.Contains(t.path, "?"):
		c.path += "?" + c.query
	}
	return glob(t.method, c.method) && glob(t.host, strings.ToLower(c.host)) && glob(t.path, c.path)
}

// An endpoint is one that speaks HTTP, with its service's name.
type endpoint struct {
	service.Endpoint

	service string
	fetcher string // the tool that stands for any path, if there is one
}

func (e *endpoint) findFetcher() {
	const pathOfNoAPI = "/a/b/c/d/e/f/g/h/i/j"
	e.fetcher = e.toolAt(http.MethodGet, pathOfNoAPI)
}

// toolAt returns the tool that stands for a request, or "".
func (e endpoint) toolAt(method, path string) string {
	if e.Call == nil {
		return ""
	}
	return e.Call(&http.Request{Method: method, Host: e.Host, URL: &url.URL{Path: path}, Header: http.Header{}, Body: http.NoBody})
}

// bind tells the target of the task's tools and endpoints, and returns the services of those that it matches.
func (t *Target) bind(tools []call, endpoints []endpoint) (services []string) {
	for _, e := range endpoints {
		onHost := t.name == "" && glob(t.host, strings.ToLower(e.Host))
		if onHost || t.name == e.service {
			services = append(services, e.service)
		}
		if onHost && e.fetcher == "" {
			t.tools = append(t.tools, t.toolsAt(e)...)
		}
	}
	for _, c := range tools {
		if t.matches(c) {
			services = append(services, c.service)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(services)))
}

// toolsAt asks an endpoint which tools stand for some requests that the target matches, with nothing or an id for each *.
func (t Target) toolsAt(e endpoint) (tools []string) {
	if strings.Contains(t.path, "?") {
		return nil // a tool has no query to match
	}
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		if !glob(t.method, method) {
			continue
		}
		for _, filling := range []string{"", "1", "/1"} {
			if name := e.toolAt(method, strings.ReplaceAll(t.path, "*", filling)); name != "" {
				tools = append(tools, name)
			}
		}
	}
	return tools
}

// glob reports whether text is the pattern with any text for each *. Unlike in [path.Match], that includes slashes.
func glob(pattern, text string) bool {
	parts := strings.Split(pattern, "*")
	if len(parts) == 1 {
		return pattern == text
	}
	text, ok := strings.CutPrefix(text, parts[0])
	for _, part := range parts[1 : len(parts)-1] {
		if ok {
			_, text, ok = strings.Cut(text, part)
		}
	}
	return ok && strings.HasSuffix(text, parts[len(parts)-1])
}
