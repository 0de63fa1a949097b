// Package secret keeps known keys and passwords out of what is stored.
package secret

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/transform"
)

// shortest is the length below which a value is too likely to occur by chance to be replaced.
const shortest = 8

// A Scrubber replaces secrets with a mark that names them. The zero value knows none.
type Scrubber struct {
	secrets []spelling // longest first, as one may contain another
}

type spelling struct{ text, mark []byte }

// New returns a scrubber for the values of the named variables. It also knows each as JSON and
// URLs spell it, and the password of one that is an address.
func New(values map[string]string) Scrubber {
	return Scrubber{}.With(values)
}

var credentialName = regexp.MustCompile(`(?i)key|token|secret|passw|credential`)

// WithCredentials returns a scrubber that also knows those of the variables that are named like
// credentials, and the passwords in the others. The rest may be what an answer is made of.
func (s Scrubber) WithCredentials(variables map[string]string) Scrubber {
	credentials := map[string]string{}
	for name, value := range variables {
		if credentials[name] = value; !credentialName.MatchString(name) {
			credentials[name] = passwordIn(value)
		}
	}
	return s.With(credentials)
}

func passwordIn(address string) (password string) {
	if parsed, err := url.Parse(address); err == nil {
		password, _ = parsed.User.Password()
	}
	return password
}

// With returns a scrubber that also knows these variables.
func (s Scrubber) With(values map[string]string) Scrubber {
	s.secrets = slices.Clone(s.secrets)
	for name, value := range values {
		quoted, _ := json.Marshal(value)
		texts := []string{value, string(quoted[1 : len(quoted)-1]), url.QueryEscape(value), passwordIn(value)}
		for _, text := range slices.Compact(texts) {
			if len(text) >= shortest && len(value) >= shortest {
				s.secrets = append(s.secrets, spelling{[]byte(text), []byte("[secret " + name + "]")})
			}
		}
	}
	slices.SortFunc(s.secrets, func(a, b spelling) int {
		return cmp.Or(cmp.Compare(len(b.text), len(a.text)), bytes.Compare(a.mark, b.mark))
	})
	return s
}

// Text returns text without secrets.
func (s Scrubber) Text(text string) string {
	for _, secret := range s.secrets {
		text = strings.ReplaceAll(text, string(secret.text), string(secret.mark))
	}
	return text
}

// Reader returns what r yields without secrets, however they fall across reads.
func (s Scrubber) Reader(r io.Reader) io.Reader {
	for _, secret := range s.secrets {
		r = transform.NewReader(r, &replacer{spelling: secret})
	}
	return r
}

// A replacer is a [transform.Transformer] for one spelling. It holds back
// what may be the start of the secret itself, since a key can be longer than a transform's buffer.
type replacer struct {
	spelling

	held, ready []byte
}

func (r *replacer) Reset() { r.held, r.ready = nil, nil }

func (r *replacer) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	r.held = append(r.held, src...)
	rest := r.held
	for {
		before, after, found := bytes.Cut(rest, r.text)
		if !found {
			break
		}
		r.ready, rest = append(append(r.ready, before...), r.mark...), after
	}
	settled := len(rest)
	if !atEOF {
		settled = max(settled-len(r.text)+1, 0)
	}
	r.ready = append(r.ready, rest[:settled]...)
	r.held = append(r.held[:0], rest[settled:]...)

	nDst = copy(dst, r.ready)
	if r.ready = append(r.ready[:0], r.ready[nDst:]...); len(r.ready) > 0 {
		err = transform.ErrShortDst
	}
	return nDst, len(src), err
}
