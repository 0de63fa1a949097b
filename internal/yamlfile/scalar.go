package yamlfile

import (
	"encoding"
	"math"
	"reflect"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

func decodeScalar(n *Node, v reflect.Value, class class, of field) bool {
	switch class {
	case selfParsing:
		parser := v.Addr().Interface().(encoding.TextUnmarshaler)
		return n.wantScalar(of.name, "a single value") &&
			n.satisfies(func(text string) error { return parser.UnmarshalText([]byte(text)) })
	case boolean:
		return n.wantScalar(of.name, "true or false") && decodeBool(n, v, of)
	case integer:
		return n.wantScalar(of.name, "a whole number") && decodeInt(n, v, of)
	case number:
		return n.wantScalar(of.name, "a number") && decodeFloat(n, v, of)
	default:
		return decodeText(n, v, of)
	}
}

func decodeText(n *Node, v reflect.Value, of field) bool {
	if of.rule.OneOf != nil {
		name, ok := n.OneOf(of.name, of.rule.OneOf)
		v.SetString(name)
		return ok
	}
	v.SetString(n.text)
	return n.wantScalar(of.name, "text") && n.isWhole(of.rule.Prose) && n.satisfies(of.rule.Text)
}

// satisfies reports whether a scalar passes a test, if there is one, and refuses it if not.
func (n *Node) satisfies(test func(string) error) bool {
	if test == nil {
		return true
	}
	err := test(n.text)
	if err != nil {
		n.Refuse("%v", err)
	}
	return err == nil
}

// isWhole refuses text whose comment looks like the rest of it: "close #12", "post it in #general"
// and, in prose, any sentence that a comment interrupts.
func (n *Node) isWhole(prose bool) bool {
	if len(n.comment) < 2 {
		return true
	}
	last, _ := utf8.DecodeLastRuneInString(n.text)
	next, _ := utf8.DecodeRuneInString(n.comment[1:])
	cut := unicode.IsDigit(next) ||
		!unicode.IsSpace(next) && strings.Contains(n.text, " ") ||
		prose && !unicode.Is(unicode.Sentence_Terminal, last)
	if cut {
		n.Refuse("YAML drops %s as a comment; put the whole value in quotes, or move the comment to its own line", quote(n.comment))
	}
	return !cut
}

func decodeBool(n *Node, v reflect.Value, of field) bool {
	switch strings.ToLower(n.text) {
	case "true", "yes", "on":
		v.SetBool(true)
	case "false", "no", "off":
		v.SetBool(false)
	default:
		n.Refuse("%s cannot be %s; write true or false", of.name, quote(n.text))
		return false
	}
	return true
}

func decodeInt(n *Node, v reflect.Value, of field) bool {
	// 30.0 and 2e5 are whole, but 200.000 may have a thousands separator.
	i, err := strconv.ParseInt(strings.TrimSuffix(strings.ReplaceAll(n.text, "_", ""), ".0"), 10, 64)
	if x, ok := parseDecimal(n.text); ok && strings.ContainsAny(n.text, "eE") && x == math.Trunc(x) && math.Abs(x) < 1<<53 {
		i, err = int64(x), nil
	}
	if err != nil || v.OverflowInt(i) {
		n.Refuse("%s cannot be %s; write a whole number of at most 18 digits, like 2000", of.name, quote(n.text))
		return false
	}
	if !n.inRange(float64(i), of) {
		return false
	}
	v.SetInt(i)
	return true
}

func decodeFloat(n *Node, v reflect.Value, of field) bool {
	x, ok := parseDecimal(n.text)
	if !ok {
		n.Refuse("%s cannot be %s; write a number like 2 or 0.5", of.name, quote(n.text))
		return false
	}
	if !n.inRange(x, of) {
		return false
	}
	v.SetFloat(x)
	return true
}

// parseDecimal reads a finite number in base 10.
func parseDecimal(text string) (float64, bool) {
	x, err := strconv.ParseFloat(text, 64)
	return x, err == nil && strings.Trim(text, "0123456789_+-.eE") == ""
}

func (n *Node) inRange(x float64, of field) bool {
	switch {
	case of.rule.Positive && x <= 0:
		n.Refuse("%s cannot be %s; give a number above 0, or remove it for the default", of.name, n.text)
	case of.rule.AtMost != 0 && x > of.rule.AtMost:
		n.Refuse("%s cannot be %s; give a number of at most %g", of.name, n.text, of.rule.AtMost)
	default:
		return true
	}
	return false
}
