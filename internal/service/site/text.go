package site

import (
	"bytes"
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// readHTML returns a page's title and its text. Given the page's address, it marks up links, headings and forms too.
func readHTML(data []byte, base *url.URL) (title, text string) {
	root, err := html.Parse(bytes.NewReader(data))
	if err != nil { // it is nested too deeply
		return "", string(data)
	}
	r := reader{base: base}
	r.children(root)
	var lines []string
	for line := range strings.Lines(r.text.String()) {
		if line = strings.Join(strings.Fields(line), " "); line != "" {
			lines = append(lines, line)
		}
	}
	return r.title, strings.Join(lines, "\n")
}

type reader struct {
	base  *url.URL
	title string
	text  strings.Builder
}

func (r *reader) children(n *html.Node) {
	for child := range n.ChildNodes() {
		switch {
		case child.Type == html.TextNode && (n.Data == "pre" || n.Parent != nil && n.Parent.Data == "pre"):
			r.text.WriteString(child.Data)
		case child.Type == html.TextNode:
			r.text.WriteString(strings.ReplaceAll(child.Data, "\n", " "))
		case child.Type == html.ElementNode && !has(child, "hidden"):
			r.element(child)
		}
	}
}

func (r *reader) element(n *html.Node) {
	var edge string
	switch n.Data {
	case "script", "style", "template":
		return
	case "title":
		if n.FirstChild != nil {
			r.title = cmp.Or(r.title, strings.TrimSpace(n.FirstChild.Data))
		}
		return
	case "td", "th":
		edge = " "
	case "address", "article", "aside", "blockquote", "br", "caption", "dd", "details", "div", "dt", "fieldset", "figure", "footer", "form",
		"h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "legend", "li", "main", "nav", "p", "pre", "section", "summary", "table", "tr":
		edge = "\n"
	}
	var before, after string
	if r.base != nil {
		before, after = r.marks(n)
	}
	r.text.WriteString(edge + before)
	r.children(n)
	r.text.WriteString(after + edge)
}

// marks returns what stands around an element's text, in the manner of Markdown.
func (r *reader) marks(n *html.Node) (before, after string) {
	switch n.Data {
	case "h1", "h2", "h3", "h4", "h5", "h6":
		return strings.Repeat("#", int(n.Data[1]-'0')) + " ", ""
	case "li":
		return "- ", ""
	case "td", "th":
		return "| ", ""
	case "a":
		if has(n, "href") {
			return "[", "](" + r.resolve(attribute(n, "href")) + ")"
		}
	case "img", "iframe":
		return fmt.Sprintf("[%s %s](%s)", n.Data, cmp.Or(attribute(n, "alt"), attribute(n, "title")), r.resolve(attribute(n, "src"))), ""
	case "form":
		return fmt.Sprintf("<form %s %s>\n", strings.ToUpper(cmp.Or(attribute(n, "method"), "get")), r.resolve(attribute(n, "action"))), "\n</form>"
	case "input":
		return " <input" + attributes(n) + "> ", ""
	case "select", "option", "textarea", "button":
		return " <" + n.Data + attributes(n) + ">", "</" + n.Data + "> "
	}
	return "", ""
}

func (r *reader) resolve(reference string) string {
	address, err := r.base.Parse(reference)
	if err != nil {
		return reference
	}
	if address.Host == r.base.Host {
		address.Scheme, address.Host = "", ""
	}
	return readable(address)
}

// attributes returns those that say how to fill in a field.
func attributes(n *html.Node) string {
	var text strings.Builder
	for _, a := range n.Attr {
		switch a.Key {
		case "name", "type", "value", "placeholder":
			fmt.Fprintf(&text, " %s=%q", a.Key, a.Val)
		case "checked", "selected", "required", "disabled", "multiple":
			text.WriteString(" " + a.Key)
		}
	}
	return text.String()
}

func has(n *html.Node, key string) bool {
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == key })
}

func attribute(n *html.Node, key string) string {
	for _, a := range n.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}
