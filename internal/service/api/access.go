package api

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/yamlfile"
)

type accountSettings struct {
	Role  string `json:"role,omitempty" jsonschema:"One of the roles. The default is the account's name."`
	Token string `json:"token,omitempty" jsonschema:"What the account sends over HTTP. The agent's account is given one; no other can be used without."`
}

// An access says who may call what. With no accounts, anyone may call all.
type access struct {
	Schemes  []scheme
	Accounts []account
	Agent    account
	Roles    map[string][]string // the names of operations; nil if every account may call all
}

// An account's zero value is nobody.
type account struct{ Name, Role, Token string }

// A scheme is a way to send a token: in a header, query or cookie of some name, or as bearer or basic.
type scheme struct{ In, Name string }

func (l *loader) readAccess(node *yamlfile.Node, s settings) {
	a := &l.Access
	a.Schemes = l.doc.schemes()
	if len(s.Roles) > 0 {
		a.Roles = map[string][]string{}
		if len(s.Accounts) == 0 {
			node.Find("roles").Refuse("no account has these roles; add accounts:")
		}
	}
	for role, written := range s.Roles {
		a.Roles[role] = []string{}
		for _, op := range l.choose(l.offered, written.Elements()) {
			a.Roles[role] = append(a.Roles[role], op.Name)
		}
	}
	for _, name := range sortedKeys(s.Accounts) {
		next := account{name, cmp.Or(s.Accounts[name].Role, name), s.Accounts[name].Token}
		if a.Roles != nil && a.Roles[next.Role] == nil {
			node.Find("accounts", name).Refuse("there is no role %q; set role: to %s", next.Role, nearest(next.Role, sortedKeys(a.Roles)))
		}
		if other := a.withToken(next.Token); other.Name != "" {
			node.Find("accounts", name).Refuse("%s has the token of %s; give each its own", name, other.Name)
		}
		a.Accounts = append(a.Accounts, next)
	}
	names := sortedKeys(s.Accounts)
	switch {
	case s.Account != nil && len(names) == 0:
		s.Account.Refuse("there are no accounts; add accounts:")
	case s.Account != nil:
		if name, ok := s.Account.OneOf("account", names); ok {
			a.Agent = a.Accounts[slices.Index(names, name)]
		}
	case len(names) == 1:
		a.Agent = a.Accounts[0]
	case len(names) > 1:
		node.Find("accounts").Refuse("the agent's account is not chosen; add account: with %s", nearest("", names))
	}
	a.issueToken(l.Name)
}

// issueToken gives the agent's account a token if it has none. The others get none, as the agent could work out any that was made.
func (a *access) issueToken(service string) {
	if i := slices.Index(a.Accounts, a.Agent); i >= 0 && a.Agent.Token == "" {
		sum := sha256.Sum256([]byte(service + " " + a.Agent.Name))
		a.Agent.Token = fmt.Sprintf("tok_%x", sum[:8])
		a.Accounts[i] = a.Agent
	}
}

// schemes returns the document's, or else bearer.
func (d *document) schemes() (schemes []scheme) {
	if d.Components != nil {
		for _, name := range sortedKeys(d.Components.SecuritySchemes) {
			switch ref := d.Components.SecuritySchemes[name]; {
			case ref == nil || ref.Value == nil:
			case ref.Value.Type == "apiKey":
				schemes = append(schemes, scheme{ref.Value.In, ref.Value.Name})
			case strings.EqualFold(ref.Value.Scheme, "basic"):
				schemes = append(schemes, scheme{In: "basic"})
			default:
				schemes = append(schemes, scheme{In: "bearer"})
			}
		}
	}
	if schemes == nil {
		return []scheme{{In: "bearer"}}
	}
	return schemes
}

func (a *access) withToken(token string) account {
	if i := slices.IndexFunc(a.Accounts, func(each account) bool { return each.Token == token }); i >= 0 && token != "" {
		return a.Accounts[i]
	}
	return account{}
}

// caller returns the account whose token a request has, by any of the schemes.
func (a *access) caller(r *http.Request) account {
	for _, s := range a.Schemes {
		if found := a.withToken(s.token(r)); found.Name != "" {
			return found
		}
	}
	return account{}
}

func (s scheme) token(r *http.Request) string {
	switch s.In {
	case "basic":
		user, password, _ := r.BasicAuth()
		return cmp.Or(password, user)
	case "bearer":
		if word, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(word, "bearer") {
			return token
		}
	case "header":
		return r.Header.Get(s.Name)
	case "query":
		return r.URL.Query().Get(s.Name)
	case "cookie":
		if cookie, err := r.Cookie(s.Name); err == nil {
			return cookie.Value
		}
	}
	return ""
}

func (s scheme) String() string {
	switch s.In {
	case "basic":
		return "as the password of basic authentication"
	case "bearer":
		return "as Authorization: Bearer TOKEN"
	}
	return fmt.Sprintf("in the %s %s", s.In, s.Name)
}

func (a *access) admit(caller account, op *operation) error {
	switch {
	case a.Accounts == nil || op.Public:
		return nil
	case caller.Name == "":
		return refuse(http.StatusUnauthorized, "the token is missing or wrong; send it %s", a.Schemes[0])
	case a.Roles != nil && !slices.Contains(a.Roles[caller.Role], op.Name):
		return refuse(http.StatusForbidden, "%s has the role %s, which may not call %s", caller.Name, caller.Role, op.Name)
	}
	return nil
}
