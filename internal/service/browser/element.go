package browser

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const maxCandidates = 10

var ref = regexp.MustCompile(`^e\d+$`)

// An element is something on a page that an agent can act on.
type element struct {
	node            *node
	ref, role, name string
	line            int // of the view
}

func roleOf(n *node) string {
	switch role := n.Role.String(); role {
	case "DisclosureTriangle", "DisclosureTriangleGrouped":
		return "button"
	case "InputTime":
		return "time"
	case "ColorWell":
		return "color"
	case "generic":
		if n.property("editable") != "" {
			return "textbox"
		}
		return role
	default:
		return strings.ToLower(role)
	}
}

func isElement(n *node) bool {
	return takesText(roleOf(n)) || slices.Contains([]string{
		"link", "button", "checkbox", "radio", "switch", "listbox", "option", "tab", "menuitem", "menuitemcheckbox", "menuitemradio",
	}, roleOf(n))
}

func takesText(role string) bool {
	return slices.Contains([]string{"textbox", "searchbox", "combobox", "spinbutton", "slider", "date", "datetime", "time", "color"}, role)
}

func (e element) String() string {
	return strings.TrimSpace(fmt.Sprintf("%s %s %q", e.ref, e.role, e.name))
}

// details returns an element's target, value and states.
func (e element) details(origin string) (details []string) {
	if address := readable(e.node.property("url")); e.role == "link" && address != "" {
		if strings.HasPrefix(address, origin+"/") {
			address = address[len(origin):]
		}
		details = append(details, fmt.Sprintf("%.200s", address))
	}
	if text := e.node.Value.String(); text != "" {
		details = append(details, "value="+strconv.Quote(text))
	}
	for _, state := range []string{"checked", "pressed", "selected", "expanded", "required", "readonly", "disabled"} {
		if e.node.property(state) == "true" {
			details = append(details, state)
		}
	}
	if options := optionsOf(e.node); e.role == "combobox" && options != nil {
		details = append(details, "options="+strings.Join(options, ","))
	}
	return details
}

func optionsOf(n *node) (options []string) {
	for _, child := range n.children {
		if roleOf(child) == "option" {
			options = append(options, strconv.Quote(child.Name.String()))
		} else {
			options = append(options, optionsOf(child)...)
		}
	}
	return options
}

// find returns the element that an agent means for a verb. It tries each way of naming one, from the surest.
func (v *view) find(verb, written string) (element, error) {
	if i := slices.IndexFunc(v.elements, func(e element) bool { return e.ref == strings.Trim(written, "[] ") }); i >= 0 {
		if !v.elements[i].suits(verb) {
			return element{}, fmt.Errorf("%s is not a field for %s; click it", v.elements[i], verb)
		}
		return v.elements[i], nil
	}
	wanted := fold(written)
	whole := func(e element) bool { return fold(e.name) == wanted || fold(e.role+" "+e.name) == wanted }
	partly := func(e element) bool { return strings.Contains(fold(e.name), wanted) && !ref.MatchString(wanted) }
	for _, way := range []struct {
		among []element
		named func(element) bool
	}{{v.elements, whole}, {v.elements, partly}, {v.texts, whole}} {
		found := slices.DeleteFunc(slices.Clone(way.among), func(e element) bool { return wanted == "" || !e.suits(verb) || !way.named(e) })
		if found = slices.CompactFunc(found, sameLink); len(found) == 1 {
			return found[0], nil
		} else if len(found) > 1 {
			return element{}, v.ambiguity(written, found)
		}
	}
	return element{}, fmt.Errorf("this page has nothing called %q for %s; give a ref or a name from its latest view", written, verb)
}

func (e element) suits(verb string) bool {
	switch verb {
	case "type":
		return takesText(e.role) && optionsOf(e.node) == nil
	case "select":
		return e.role == "combobox" || e.role == "listbox"
	}
	return true
}

// target returns where a plain link leads. For a link to a fragment or a script, or anything else, it is empty.
func (e element) target() string {
	if address := e.node.property("url"); e.role == "link" && strings.HasPrefix(address, "http") && !strings.Contains(address, "#") {
		return address
	}
	return ""
}

func sameLink(a, b element) bool { return a.target() != "" && a.target() == b.target() }

func (v *view) ambiguity(written string, found []element) error {
	var list strings.Builder
	for _, e := range found[:min(len(found), maxCandidates)] {
		fmt.Fprintf(&list, "\n%s", e)
		if e.line < len(v.lines) {
			fmt.Fprintf(&list, " in: %.120s", v.lines[e.line])
		}
	}
	return fmt.Errorf("%d elements are called %q; give the ref of one:%s", len(found), written, list.String())
}

// fold drops the quotes and the marks around a label.
func fold(name string) string {
	return strings.Trim(strings.ToLower(tidy(strings.ReplaceAll(name, `"`, ""))), " :：*")
}
