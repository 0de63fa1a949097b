package site

import (
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/url"

	"github.com/trialbox/trialbox/internal/service"
)

func (s *site) Endpoints() []service.Endpoint {
	return []service.Endpoint{{
		Host: s.Settings.Host, Port: 80, Handler: s,
		Env: []string{s.at.Variable("url", "http://"+s.Settings.Host)},
		Call: func(r *http.Request) string {
			if formatOf(r.URL.Path).asset {
				return ""
			}
			return s.at.Tool("fetch")
		},
	}}
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
	fields, err := readFields(r)
	if err != nil {
		s.write(w, refusal(http.StatusBadRequest, "The form cannot be read: %v. Send at most %d KiB, as a form or a JSON object.", err, maxFormBytes>>10))
		return
	}
	s.write(w, s.respond(request{method: r.Method, url: r.URL, fields: fields, user: s.userOf(r)}))
}

func (s *site) write(w http.ResponseWriter, answer response) {
	f := formatOf(answer.name)
	w.Header().Set("Content-Type", f.mediaType)
	w.Header().Set("Cache-Control", "no-cache") // a page may change
	if f.download {
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": answer.name}))
	}
	if answer.location != "" {
		w.Header().Set("Location", answer.location)
	}
	if answer.user != "" {
		http.SetCookie(w, &http.Cookie{Name: sessionCookie, Value: s.session(answer.user), Path: "/", HttpOnly: true})
	}
	w.WriteHeader(answer.status)
	_, _ = w.Write(answer.body) // the client may have gone
}

func readFields(r *http.Request) (url.Values, error) {
	if r.Method != http.MethodPost {
		return r.URL.Query(), nil
	}
	switch mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType {
	case "multipart/form-data":
		if err := r.ParseMultipartForm(maxFormBytes); err != nil {
			return nil, err
		}
		for name, files := range r.MultipartForm.File {
			for _, file := range files {
				r.PostForm.Add(name, file.Filename)
			}
		}
		return r.PostForm, nil
	case "application/json":
		var object map[string]json.RawMessage
		if err := json.NewDecoder(r.Body).Decode(&object); err != nil {
			return nil, errors.New("it is not one JSON object")
		}
		return jsonFields(object), nil
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	return url.ParseQuery(string(body))
}

// jsonFields gives the fields that a form with the same content would have: all text.
func jsonFields(object map[string]json.RawMessage) url.Values {
	fields := url.Values{}
	for name, value := range object {
		var items []json.RawMessage
		if json.Unmarshal(value, &items) != nil {
			items = []json.RawMessage{value}
		}
		for _, item := range items {
			var text string
			if json.Unmarshal(item, &text) != nil {
				text = string(item)
			}
			fields.Add(name, text)
		}
	}
	return fields
}
