package proxy

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"net"
	"strings"
)

// A Grant is a policy for only those programs that were given its credential.
type Grant struct {
	policy     Policy
	credential string // user:password
}

// NewGrant returns a grant with a fresh credential.
func NewGrant(policy Policy) *Grant {
	return &Grant{policy: policy, credential: "trialbox:" + rand.Text()}
}

// Sign returns variables, as NAME=value, with the credential in those that name the proxy at address.
func (g *Grant) Sign(env []string, address net.Addr) []string {
	signed := []string{"GIT_HTTP_PROXY_AUTHMETHOD=basic"} // or git would wait to be asked for it
	for _, variable := range env {
		if name, ok := strings.CutSuffix(variable, "=http://"+address.String()); ok {
			variable = name + "=http://" + g.credential + "@" + address.String()
		}
		signed = append(signed, variable)
	}
	return signed
}

func (g *Grant) covers(authorization string) bool {
	_, given, _ := strings.Cut(authorization, " ")
	return subtle.ConstantTimeCompare([]byte(given), []byte(base64.StdEncoding.EncodeToString([]byte(g.credential)))) == 1
}
