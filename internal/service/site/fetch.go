package site

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/trialbox/trialbox/internal/tool"
)

const (
	maxRedirects = 10
	partLength   = 4000 // characters
)

type fetchArguments struct {
	URL  string `json:"url" jsonschema:"A path, such as / or /help?page=2, or a whole address on this site."`
	Post string `json:"post,omitempty" jsonschema:"To send a POST form: its fields, URL-encoded, like name=Ada&note=Tea%26cake."`
	Part int    `json:"part,omitempty" jsonschema:"Which part of a long page to read, from 1."`
}

func (s *site) Tools() []tool.Tool {
	if !s.Settings.Fetch {
		return nil
	}
	description := "Read a page of http://" + s.Settings.Host + " as text, with its links and forms, or send a form. Scripts do not run. A login is remembered."
	return []tool.Tool{tool.New(s.at.Tool("fetch"), description, s.fetch)}
}

func (s *site) fetch(_ context.Context, a fetchArguments) (tool.Result, error) {
	r := request{method: http.MethodGet, url: &url.URL{Scheme: "http", Host: s.Settings.Host, Path: "/"}}
	var err error
	if a.Post != "" {
		r.method = http.MethodPost
		if r.fields, err = url.ParseQuery(a.Post); err != nil || len(a.Post) > maxFormBytes || a.Part > 1 {
			return tool.Failure("post must be at most %d KiB of URL-encoded fields (%%25 for %%, %%3B for ;), and takes no part", maxFormBytes>>10), nil //nolint:nilerr // the agent's mistake
		}
	}
	target := strings.TrimPrefix(strings.TrimSpace(a.URL), s.Settings.Host)
	for range maxRedirects {
		if r.url, err = r.url.Parse(target); err != nil || !strings.EqualFold(r.url.Host, s.Settings.Host) {
			return tool.Failure("%s is not on http://%s, the only site that this tool reads", target, s.Settings.Host), nil //nolint:nilerr // the agent's mistake
		}
		if r.method == http.MethodGet {
			r.fields = r.url.Query()
		}
		answer := s.respondToFetch(r)
		if answer.location == "" {
			return present(r.url, answer, cmp.Or(a.Part, 1)), nil
		}
		target, r.method = answer.location, http.MethodGet
	}
	return tool.Failure("%s redirects without end; try another page", a.URL), nil
}

// respondToFetch stands in for a cookie.
func (s *site) respondToFetch(r request) response {
	s.mu.Lock()
	r.user = s.state.fetchUser
	s.mu.Unlock()
	answer := s.respond(r)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.state.fetchUser = cmp.Or(answer.user, s.state.fetchUser)
	return answer
}

func present(address *url.URL, answer response, part int) tool.Result {
	heading, text := readable(address), string(answer.body)
	switch f := formatOf(answer.name); {
	case f.mediaType == htmlType:
		var title string
		if title, text = readHTML(answer.body, address); title != "" {
			heading += "\nTitle: " + title
		}
	case f.quote == nil:
		return tool.Failure("%s is %d bytes of %s, and this tool reads only text", heading, len(answer.body), f.mediaType)
	}
	if answer.status != http.StatusOK {
		return tool.Failure("HTTP %d at %s\n\n%.*s", answer.status, heading, partLength, text)
	}
	letters := []rune(text)
	parts := 1 + max(len(letters)-1, 0)/partLength
	if part < 1 || part > parts {
		return tool.Failure("there is no part %d; ask for 1 to %d", part, parts)
	}
	if parts > 1 {
		heading += fmt.Sprintf("\nPart %d of %d", part, parts)
	}
	return tool.Text(heading + "\n\n" + string(letters[(part-1)*partLength:min(part*partLength, len(letters))]))
}
