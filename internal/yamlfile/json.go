package yamlfile

import (
	"encoding/json"
	"slices"
	"strings"
)

// appendJSON writes a free-form value, keeping the order of keys and the digits of numbers.
func (n *Node) appendJSON(out []byte) (_ []byte, ok bool) {
	ok = true
	appendValue := func(value *Node) {
		var valid bool
		out, valid = value.appendJSON(out)
		ok = ok && valid
	}
	switch n.shape {
	case scalar:
		return n.appendScalar(out)
	case list:
		out = append(out, '[')
		for i, item := range n.items {
			if i > 0 {
				out = append(out, ',')
			}
			appendValue(item)
		}
		return append(out, ']'), ok
	case mapping:
		out = append(out, '{')
		for i, e := range n.entries {
			if i > 0 {
				out = append(out, ',')
			}
			out = append(appendString(out, e.key.text), ':')
			appendValue(e.value)
		}
		return append(out, '}'), ok
	default:
		return out, false
	}
}

// appendScalar writes as text all that JSON would not itself read as a null, a boolean or a number:
// dates, no, 007 and +4930123 among them. Only .5 gains its 0.
func (n *Node) appendScalar(out []byte) (_ []byte, ok bool) {
	if n.json {
		return append(out, n.text...), true
	}
	if !n.bare {
		return appendString(out, n.text), true
	}
	lower := strings.ToLower(n.text)
	switch {
	case n.isNull():
		return append(out, "null"...), true
	case lower == "true" || lower == "false":
		return append(out, lower...), true
	case slices.Contains([]string{".nan", ".inf", "+.inf", "-.inf"}, lower):
		n.Refuse("JSON has no number %s; write a finite one, or put it in quotes", n.text)
		return out, false
	}
	digits := n.text
	if strings.HasPrefix(digits, ".") || strings.HasPrefix(digits, "-.") {
		digits = strings.Replace(digits, ".", "0.", 1)
	}
	if strings.ContainsAny(digits[:1], "-0123456789") && json.Valid([]byte(digits)) {
		return append(out, digits...), true
	}
	return appendString(out, n.text), n.isWhole(false)
}

func appendString(out []byte, s string) []byte {
	quoted, _ := json.Marshal(s) // a string cannot fail
	return append(out, quoted...)
}
