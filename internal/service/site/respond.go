package site

import (
	"fmt"
	"html"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
)

const notFoundRoute = "/404"

// A request came by the port or by the fetch tool.
type request struct {
	method string
	url    *url.URL
	fields url.Values // of the body for a POST, and of the query otherwise
	user   string     // who is logged in
}

type response struct {
	status   int
	name     string // of the file, which gives the body's format; empty for HTML
	body     []byte
	location string
	user     string // who is logged in from now on, if that changes
}

func (p page) response(status int) response {
	return response{status: status, name: path.Base(p.Name), body: p.Data}
}

func redirect(to string) response { return response{status: http.StatusFound, location: to} }

// builtin returns a page of the service's own. The title is text, and the body is HTML.
func builtin(status int, title, body string) response {
	return response{status: status, body: fmt.Appendf(nil,
		"<!doctype html>\n<title>%s</title>\n<h1>%[1]s</h1>\n%s\n", html.EscapeString(title), body)}
}

func refusal(status int, format string, args ...any) response {
	return builtin(status, http.StatusText(status), "<p>"+html.EscapeString(fmt.Sprintf(format, args...))+"</p>")
}

func (s *site) respond(r request) response {
	if len(r.url.RequestURI()) > maxAddress {
		return refusal(http.StatusRequestURITooLong, "An address may have at most %d bytes.", maxAddress)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	at := route(r.url.Path)
	if s.Settings.Login != nil && at == loginRoute {
		return s.logIn(r)
	}
	if r.user == "" && s.protected(at) {
		return redirect(loginRoute + "?" + url.Values{"next": {r.url.RequestURI()}}.Encode())
	}
	for _, f := range s.Settings.Forms {
		if f.takes(r.method, at) && (r.method == http.MethodPost || len(r.fields) > 0) {
			return s.submit(f, r)
		}
	}
	if r.method != http.MethodGet && r.method != http.MethodHead {
		return refusal(http.StatusMethodNotAllowed, "%s takes no %s request.", r.url.Path, r.method)
	}
	for _, from := range slices.Sorted(maps.Keys(s.Settings.Redirects)) {
		if route(from) == at {
			return redirect(s.Settings.Redirects[from])
		}
	}
	if s.Settings.Search != "" && at == route(s.Settings.Search) {
		return s.search(r)
	}
	return s.show(at, r)
}

func (s *site) show(at string, r request) response {
	p, found := s.find(at, r.fields)
	if !found || at == notFoundRoute || s.answersForm(at) {
		if own, ok := s.find(notFoundRoute, nil); ok {
			return own.response(http.StatusNotFound)
		}
		return refusal(http.StatusNotFound, "There is no page at %s.", r.url.Path)
	}
	if p.isIndex() && r.url.Path == at {
		return redirect((&url.URL{Path: at + "/", RawQuery: r.url.RawQuery}).String())
	}
	if !formatOf(p.Name).asset && r.method == http.MethodGet {
		record(&s.state.Activity.Visited, readable(&url.URL{Path: at, RawQuery: r.url.RawQuery}))
	}
	return p.response(http.StatusOK)
}

func (s *site) submit(f form, r request) response {
	missing := slices.DeleteFunc(slices.Clone(f.Required), func(name string) bool { return strings.TrimSpace(r.fields.Get(name)) != "" })
	if len(missing) > 0 {
		return refusal(http.StatusBadRequest, "Nothing was sent. Fill in: %s.", strings.Join(missing, ", "))
	}
	if len(s.state.Submissions) == maxSubmissions {
		return refusal(http.StatusTooManyRequests, "This site takes at most %d forms.", maxSubmissions)
	}
	fields := map[string]any{}
	for name, values := range r.fields {
		for i, value := range values {
			values[i] = strings.ReplaceAll(value, "\r\n", "\n") // as a browser sends the lines of a text area
		}
		if fields[name] = values; len(values) == 1 {
			fields[name] = values[0]
		}
	}
	s.state.Submissions = append(s.state.Submissions, submission{ID: len(s.state.Submissions) + 1, Path: f.Path, Fields: fields, User: r.user})
	answer, _ := s.find(route(f.Page), r.fields) // loading made sure of one
	return answer.response(http.StatusOK)
}

// readable returns an address with its letters unescaped, unless that would change its meaning.
func readable(address *url.URL) string {
	escaped := address.String()
	text, err := url.PathUnescape(escaped)
	if again, _ := url.Parse(text); err != nil || again == nil || again.Path != address.Path || again.Query().Encode() != address.Query().Encode() {
		return escaped
	}
	return text
}
