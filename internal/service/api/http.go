package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/trialbox/trialbox/internal/service"
)

const documentPath = "/openapi.json"

// A route is an operation, and the pattern of its path.
type route struct {
	op      *operation
	pattern *regexp.Regexp
	literal int // bytes of the path that are no parameter
}

func (s *server) Endpoints() []service.Endpoint {
	env := []string{s.at.Variable("url", s.url())}
	if s.Access.Accounts != nil {
		env = append(env, s.at.Variable("token", s.Access.Agent.Token))
	}
	return []service.Endpoint{{Host: s.Host, Port: 80, Env: env, Handler: s, Call: func(r *http.Request) string {
		if op, _, _ := s.route(r); op != nil {
			return s.at.Tool(op.Name)
		}
		return ""
	}}}
}

// route returns a request's operation and the values in its path or, if there is none, the methods that the path has.
func (d *definition) route(r *http.Request) (op *operation, values url.Values, allowed []string) {
	d.routesOnce.Do(func() {
		for _, op := range d.Operations {
			parts := placeholder.Split(strings.TrimSuffix(op.Path, "/"), -1)
			literal := len(strings.Join(parts, ""))
			for i, part := range parts {
				parts[i] = regexp.QuoteMeta((&url.URL{Path: part}).EscapedPath())
			}
			pattern := regexp.MustCompile("^" + regexp.QuoteMeta(d.BasePath) + strings.Join(parts, "([^/]+)") + "/?$")
			d.routes = append(d.routes, route{op, pattern, literal})
		}
		slices.SortStableFunc(d.routes, func(a, b route) int { return cmp.Compare(b.literal, a.literal) })
	})
	for _, each := range d.routes {
		found := each.pattern.FindStringSubmatch(r.URL.EscapedPath())
		if found == nil {
			continue
		}
		if each.op.Method != r.Method {
			allowed = append(allowed, each.op.Method)
			continue
		}
		values = url.Values{}
		for i, name := range placeholder.FindAllStringSubmatch(each.op.Path, -1) {
			value, _ := url.PathUnescape(found[i+1]) // the server has checked it
			values.Set(name[1], value)
		}
		return each.op, values, nil
	}
	return nil, nil, slices.Compact(slices.Sorted(slices.Values(allowed)))
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	if r.Method == http.MethodGet && (r.URL.Path == documentPath || r.URL.Path == s.BasePath+documentPath) {
		_, _ = w.Write(s.Document) // the caller may have gone
		return
	}
	op, inPath, allowed := s.route(r)
	asked := &request{op: op, method: r.Method, path: strings.TrimPrefix(r.URL.EscapedPath(), s.BasePath), caller: s.Access.caller(r)}
	switch {
	case op != nil:
		asked.params = readParameters(op, r, inPath)
		asked.body, asked.unreadable = readBody(op.Body, r)
	case len(allowed) > 0:
		w.Header().Set("Allow", strings.Join(allowed, ", "))
		asked.unreadable = refuse(http.StatusMethodNotAllowed, "this path takes %s", strings.Join(allowed, ", "))
	default:
		asked.unreadable = refuse(http.StatusNotFound, "there is no such path; see %s%s", s.url(), documentPath)
	}
	s.handle(asked).write(w)
}

func (r response) write(w http.ResponseWriter) {
	if r.status >= http.StatusBadRequest {
		r.body = row{"status": r.status, "error": r.problem}
	}
	if r.page != nil {
		w.Header().Set("X-Total-Count", strconv.Itoa(r.page.total))
	}
	w.WriteHeader(r.status)
	if r.body != nil {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(r.body) // the caller may have gone
	}
}

func readParameters(op *operation, r *http.Request, inPath url.Values) row {
	params, query := row{}, r.URL.Query()
	for _, p := range op.Parameters {
		values := map[string][]string{"path": inPath[p.Name], "query": query[p.Name], "header": r.Header.Values(p.Name)}[p.In]
		if len(values) > 0 {
			params[p.Name] = parseAll(values, p.Shape)
		}
	}
	return params
}

// parseAll reads what may have been given more than once.
func parseAll(values []string, s *shape) any {
	if s.kind() != "array" || len(values) == 1 {
		return parse(values[0], s)
	}
	items := make([]any, len(values))
	for i, value := range values {
		items[i] = parse(value, s.Items)
	}
	return items
}

func tooLarge() error {
	return refuse(http.StatusRequestEntityTooLarge, "the request is larger than %d MiB", maxBody>>20)
}

// readBody takes JSON under any content type, since curl calls all that it sends a form.
func readBody(s *shape, r *http.Request) (any, error) {
	data, err := io.ReadAll(io.LimitReader(r.Body, maxBody+1))
	media, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")) // a malformed one is none
	switch {
	case err != nil:
		return nil, refuse(http.StatusBadRequest, "the body cannot be read: %v", err)
	case len(data) > maxBody:
		return nil, tooLarge()
	case len(data) == 0 || s == nil:
		return nil, nil
	case s.kind() == "string" && !strings.Contains(media, "json"):
		return string(data), nil
	case json.Valid(data):
		return decode(data), nil
	case !strings.Contains(media, "form") || bytes.HasPrefix(data, []byte("{")):
		return nil, refuse(http.StatusBadRequest, "the body is not JSON: %v", json.Unmarshal(data, new(any)))
	}
	r.Body = io.NopCloser(bytes.NewReader(data))
	if err = r.ParseForm(); err == nil && media == "multipart/form-data" {
		err = r.ParseMultipartForm(2 * maxBody)
	}
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "the body is not a form: %v", err)
	}
	body, fields := row{}, s.fields()
	for name, values := range r.PostForm {
		body[name] = parseAll(values, fields[name])
	}
	return body, nil
}
