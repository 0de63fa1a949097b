package site

import (
	"encoding/json"
	"html"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/trialbox/trialbox/internal/service"
	"github.com/trialbox/trialbox/internal/yamlfile"
)

// A page is any file of a site.
type page struct {
	Name  string     `json:"name"`            // in the folder
	Route string     `json:"route"`           // see route
	Query url.Values `json:"query,omitempty"` // what a request must have among its parameters
	Data  []byte     `json:"data"`
}

// A format is how files with one extension are read and served.
type format struct {
	mediaType string
	quote     func(string) string // writes a task's value in it; nil if it is not text
	asset     bool                // it is part of a page, so loading it is no visit
	download  bool
}

const htmlType = "text/html; charset=utf-8"

// formatOf has its own table, since package mime's differs between machines.
func formatOf(name string) format {
	switch extension := strings.ToLower(path.Ext(name)); extension {
	case ".html", ".htm", "":
		return format{mediaType: htmlType, quote: html.EscapeString}
	case ".txt", ".md", ".log", ".yaml", ".yml":
		return format{mediaType: "text/plain; charset=utf-8", quote: strings.Clone}
	case ".json":
		return format{mediaType: "application/json; charset=utf-8", quote: inJSONString}
	case ".xml":
		return format{mediaType: "text/xml; charset=utf-8", quote: html.EscapeString}
	case ".csv":
		return format{mediaType: "text/csv; charset=utf-8", quote: strings.Clone, download: true}
	case ".ics":
		return format{mediaType: "text/calendar; charset=utf-8", quote: strings.Clone, download: true}
	case ".css":
		return format{mediaType: "text/css; charset=utf-8", quote: strings.Clone, asset: true}
	case ".js", ".mjs":
		return format{mediaType: "text/javascript; charset=utf-8", quote: inJSONString, asset: true}
	case ".svg":
		return format{mediaType: "image/svg+xml; charset=utf-8", quote: html.EscapeString, asset: true}
	case ".jpg":
		return format{mediaType: "image/jpeg", asset: true}
	case ".png", ".jpeg", ".gif", ".webp", ".ico":
		return format{mediaType: "image/" + extension[1:], asset: true}
	case ".woff", ".woff2", ".ttf":
		return format{mediaType: "font/" + extension[1:], asset: true}
	case ".pdf", ".zip":
		return format{mediaType: "application/" + extension[1:], download: true}
	}
	return format{mediaType: "application/octet-stream", download: true}
}

func inJSONString(value string) string {
	quoted, _ := json.Marshal(value) // text always encodes
	return string(quoted[1 : len(quoted)-1])
}

// route returns the one spelling of /a, /a/, /a.html and /a/index.html.
func route(written string) string {
	bare := strings.TrimSuffix(strings.TrimSuffix(path.Clean("/"+written), ".html"), ".htm")
	return path.Clean("/" + strings.TrimSuffix(bare, "/index"))
}

func readPages(src *service.Source, at *yamlfile.Node, folder string) (pages []page) {
	names := map[string]string{} // by address
	for _, file := range src.Folder(at, folder) {
		p := readPage(file)
		address := p.Route + "?" + p.Query.Encode()
		if other, taken := names[address]; taken {
			file.Refuse(0, "has the same address as %s; rename one of the two", other)
		}
		names[address], pages = file.Name, append(pages, p)
	}
	return pages
}

// readPage takes results@page=2.html to be the page at /results?page=2.
func readPage(file service.File) page {
	p := page{Name: file.Name, Route: route(file.Name), Data: file.Data}
	extension := path.Ext(file.Name)
	if stem, query, ok := strings.Cut(strings.TrimSuffix(file.Name, extension), "@"); ok && strings.Contains(query, "=") {
		var err error
		if p.Query, err = url.ParseQuery(query); err != nil {
			file.Refuse(0, "has no query string after its @; name it like results@page=2&sort=price.html")
		}
		p.Route = route(stem + extension)
	}
	if quote := formatOf(file.Name).quote; quote != nil {
		text, _ := file.Text(quote)
		p.Data = []byte(text)
	}
	return p
}

// fits reports whether a request's parameters include the page's, in any letter case.
func (p page) fits(asked url.Values) bool {
	for name, values := range p.Query {
		for _, value := range values {
			if !slices.ContainsFunc(asked[name], func(given string) bool { return strings.EqualFold(strings.TrimSpace(given), value) }) {
				return false
			}
		}
	}
	return true
}

// address returns where the page is, for a link. The index of a folder ends in /, so that its relative links work.
func (p page) address() string {
	at := url.URL{Path: p.Route, RawQuery: p.Query.Encode()}
	if p.isIndex() {
		at.Path += "/"
	}
	return at.String()
}

func (p page) isIndex() bool { return p.Route == "/"+path.Dir(p.Name) }
