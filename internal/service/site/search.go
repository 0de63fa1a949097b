package site

import (
	"cmp"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	hitsPerPage   = 10
	snippetLength = 160
	maxTerms      = 64
	titleWeight   = 5
)

type hit struct {
	address, title, snippet string
	terms, mentions         int
}

func (s *site) search(r request) response {
	query := strings.TrimSpace(r.fields.Get("q"))
	var body strings.Builder
	fmt.Fprintf(&body, `<form><input type="search" name="q" aria-label="Query" value="%s"> <button>Search</button></form>`, html.EscapeString(query))
	if query == "" {
		return builtin(http.StatusOK, "Search", body.String())
	}
	record(&s.state.Activity.Searches, query)
	hits := s.hits(terms(query), r.user)
	number, _ := strconv.Atoi(r.fields.Get("page")) // anything else is the first
	number = min(max(number, 1), 1+len(hits)/hitsPerPage)
	fmt.Fprintf(&body, "\n<p>Pages found: %d</p>\n", len(hits))
	for _, h := range hits[(number-1)*hitsPerPage : min(number*hitsPerPage, len(hits))] {
		fmt.Fprintf(&body, "<p><a href=\"%s\">%s</a><br>%s</p>\n", html.EscapeString(h.address), html.EscapeString(h.title), html.EscapeString(h.snippet))
	}
	if number*hitsPerPage < len(hits) {
		fmt.Fprintf(&body, `<a href="?q=%s&amp;page=%d">Next</a>`, url.QueryEscape(query), number+1)
	}
	return builtin(http.StatusOK, "Search", body.String())
}

// hits returns the pages that a user may see and that have any of the terms, those with the most first.
func (s *site) hits(terms []string, user string) (hits []hit) {
	seen := map[string]bool{}
	for p := range s.pages {
		hidden := p.Route == notFoundRoute || p.Route == loginRoute || s.answersForm(p.Route) || (user == "" && s.protected(p.Route))
		if hidden || seen[p.address()] || formatOf(p.Name).mediaType != htmlType {
			continue
		}
		seen[p.address()] = true
		if h := match(p, terms); h.terms > 0 {
			hits = append(hits, h)
		}
	}
	slices.SortFunc(hits, func(a, b hit) int {
		return cmp.Or(b.terms-a.terms, b.mentions-a.mentions, strings.Compare(a.address, b.address))
	})
	return hits
}

func match(p page, terms []string) hit {
	title, text := readHTML(p.Data, nil)
	text = strings.Join(strings.Fields(text), " ")
	h := hit{address: p.address(), title: cmp.Or(title, p.Route)}
	lowerTitle, lowerText := strings.ToLower(title), strings.ToLower(text)
	first := -1
	for _, term := range terms {
		if mentions := titleWeight*strings.Count(lowerTitle, term) + strings.Count(lowerText, term); mentions > 0 {
			h.terms, h.mentions = h.terms+1, h.mentions+mentions
		}
		if first < 0 {
			first = strings.Index(lowerText, term)
		}
	}
	letters := []rune(text)
	from := max(0, utf8.RuneCountInString(lowerText[:max(first, 0)])-snippetLength/4)
	h.snippet = string(letters[from:min(from+snippetLength, len(letters))])
	return h
}

// terms returns a query's words. Chinese has no spaces, so each two characters in a row count as one.
func terms(query string) (all []string) {
	isHan := func(r rune) bool { return unicode.Is(unicode.Han, r) }
	query = strings.ToLower(query)
	all = strings.FieldsFunc(query, func(r rune) bool { return isHan(r) || (!unicode.IsLetter(r) && !unicode.IsNumber(r)) })
	for run := range strings.FieldsFuncSeq(query, func(r rune) bool { return !isHan(r) }) {
		letters := []rune(run)
		for i := range max(1, len(letters)-1) {
			all = append(all, string(letters[i:min(i+2, len(letters))]))
		}
	}
	return all[:min(len(all), maxTerms)]
}
