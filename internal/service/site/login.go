package site

import (
	"crypto/sha256"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

const (
	loginRoute    = "/login"
	sessionCookie = "session"
)

// The form has no action, so that it is sent to its own address, with the page to go on to.
const loginForm = `<form method="post">
<p><label>Username <input name="username"></label></p>
<p><label>Password <input name="password" type="password"></label></p>
<button>Log in</button>
</form>`

// protected leaves the styles and pictures of a wholly protected site open, for its login page.
func (s *site) protected(at string) bool {
	l := s.Settings.Login
	if l == nil || len(l.Protects) == 0 {
		return l != nil && !formatOf(at).asset
	}
	return slices.ContainsFunc(l.Protects, func(written string) bool {
		return strings.HasPrefix(at+"/", strings.TrimSuffix(route(written), "/")+"/")
	})
}

func (s *site) logIn(r request) response {
	if r.method != http.MethodPost {
		if own, ok := s.find(loginRoute, nil); ok {
			return own.response(http.StatusOK)
		}
		return builtin(http.StatusOK, "Log in", loginForm)
	}
	user := r.fields.Get("username")
	if password, known := s.Settings.Login.Users[user]; !known || password != r.fields.Get("password") {
		again := html.EscapeString(r.url.RequestURI())
		return builtin(http.StatusUnauthorized, "Log in", `<p>The username or password is wrong. <a href="`+again+`">Try again</a></p>`)
	}
	record(&s.state.Activity.Logins, user)
	next, err := url.Parse(r.url.Query().Get("next"))
	if err != nil {
		next = &url.URL{}
	}
	onward := redirect((&url.URL{Path: "/" + strings.TrimLeft(next.Path, "/"), RawQuery: next.RawQuery}).String())
	onward.user = user
	return onward
}

// session returns a user's cookie: the same in every trial, and unknown without the password.
func (s *site) session(user string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q %q", user, s.Settings.Login.Users[user])))
}

func (s *site) userOf(r *http.Request) string {
	if cookie, err := r.Cookie(sessionCookie); err == nil && s.Settings.Login != nil {
		for user := range s.Settings.Login.Users {
			if s.session(user) == cookie.Value {
				return user
			}
		}
	}
	return ""
}
