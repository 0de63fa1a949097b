package browser

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	blank      = "about:blank"
	maxAddress = 2000 // characters that are shown or recorded
)

var (
	scheme     = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]*:(\D|$)`)
	wideEscape = regexp.MustCompile(`(?i)(%[89a-f][0-9a-f])+`)
)

// resolve returns the web address that an agent means, and refuses any other sort.
func resolve(written, current string) (string, error) {
	written = strings.TrimSpace(written)
	base, err := url.Parse(current)
	if err != nil || base.Host == "" {
		base = &url.URL{}
	}
	reference := written
	if !strings.HasPrefix(written, "/") && !strings.HasPrefix(written, "?") && !scheme.MatchString(written) {
		reference = "http://" + written
	}
	address, err := base.Parse(reference)
	if err != nil || (address.Scheme != "http" && address.Scheme != "https") || address.Host == "" {
		return "", fmt.Errorf("%q is not a web address; write one like http://shop.example/help", written)
	}
	address.Scheme = "http" // no service has a certificate
	return address.String(), nil
}

// readable returns an address with its letters beyond ASCII unescaped, which keeps its meaning.
func readable(address string) string {
	return fmt.Sprintf("%.*s", maxAddress, wideEscape.ReplaceAllStringFunc(address, func(escaped string) string {
		text, _ := url.PathUnescape(escaped) // the pattern matches only what unescapes
		if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
			return escaped
		}
		return text
	}))
}
