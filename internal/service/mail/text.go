package mail

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	gomail "github.com/emersion/go-message/mail"
	"golang.org/x/net/html"
	"golang.org/x/text/cases"
)

type address = gomail.Address

// parseAddresses reads entries that are each an address, with or without a name, or several with commas between them.
func parseAddresses(entries ...string) (all []*address, err error) {
	for _, text := range entries {
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		parsed, err := gomail.ParseAddressList(text)
		if err != nil || len(parsed) == 0 || strings.ContainsFunc(text, unicode.IsControl) {
			return nil, fmt.Errorf("%q is not a mail address; write it like ana@example.com or Ana Silva <ana@example.com>", text)
		}
		all = append(all, parsed...)
	}
	return all, nil
}

// bare returns each address once, in lower case and without its name. It is never nil.
func bare(lists ...[]*address) []string {
	addresses, seen := []string{}, map[string]bool{}
	for _, each := range slices.Concat(lists...) {
		if lower := strings.ToLower(each.Address); !seen[lower] {
			addresses, seen[lower] = append(addresses, lower), true
		}
	}
	return addresses
}

// shown writes addresses for a reader, with their names unencoded.
func shown(lists ...[]*address) string {
	var names []string
	for _, each := range slices.Concat(lists...) {
		switch name := oneLine(each.Name); {
		case name == "":
			names = append(names, each.Address)
		case strings.ContainsAny(name, `,;:<>@"()[]\`):
			names = append(names, fmt.Sprintf("%q <%s>", name, each.Address))
		default:
			names = append(names, name+" <"+each.Address+">")
		}
	}
	return strings.Join(names, ", ")
}

func domainOf(address string) string { return address[strings.LastIndexByte(address, '@')+1:] }

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func fold(text string) string { return cases.Fold().String(text) }

// finder returns a function that reports whether some of the texts has a part, in any letter case.
func finder(texts ...string) func(part string) bool {
	folded := fold(strings.Join(texts, "\n"))
	return func(part string) bool { return strings.Contains(folded, fold(part)) }
}

// wordFinder is [finder] for whole words: a part does not begin or end inside a Latin word, but may have a plural's or a verb's ending.
func wordFinder(texts ...string) func(part string) bool {
	folded := fold(strings.Join(texts, "\n"))
	return func(part string) bool {
		part = fold(part)
		first, _ := utf8.DecodeRuneInString(part)
		last, size := utf8.DecodeLastRuneInString(part)
		pattern := regexp.QuoteMeta(part)
		if last == 'e' {
			pattern = regexp.QuoteMeta(part[:len(part)-size]) + `(e[sd]?|ing)(\P{Latin}|$)`
		} else if unicode.Is(unicode.Latin, last) {
			pattern += `(e?s|` + string(last) + `?(ed|ing))?(\P{Latin}|$)`
		}
		if unicode.Is(unicode.Latin, first) {
			pattern = `(^|\P{Latin})` + pattern
		}
		found, _ := regexp.MatchString(pattern, folded) // the part is quoted
		return found
	}
}

func every[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

// htmlText returns what a page says: a line for each block, a bar between cells, and each link's address after its words.
func htmlText(page string) string {
	var text strings.Builder
	var link string
	var skip bool
	tokens := html.NewTokenizer(strings.NewReader(page))
	for tokens.Next() != html.ErrorToken {
		token := tokens.Token()
		if token.Type == html.TextToken {
			if !skip {
				text.WriteString(strings.ReplaceAll(token.Data, "\n", " "))
			}
			continue
		}
		skip = false
		switch token.Data {
		case "script", "style", "title":
			skip = token.Type == html.StartTagToken
		case "td", "th":
			if token.Type == html.StartTagToken {
				text.WriteString(" | ")
			}
		case "a":
			text.WriteString(link)
			link = linkOf(token)
		case "br", "p", "div", "tr", "li", "hr", "table", "blockquote", "pre", "dt", "dd", "h1", "h2", "h3", "h4", "h5", "h6":
			text.WriteByte('\n')
		}
	}
	var lines []string
	for line := range strings.Lines(text.String()) {
		if line = oneLine(line); line != "" {
			lines = append(lines, strings.TrimPrefix(line, "| "))
		}
	}
	return strings.Join(lines, "\n")
}

func linkOf(token html.Token) string {
	for _, attribute := range token.Attr {
		if attribute.Key == "href" {
			return " <" + attribute.Val + ">"
		}
	}
	return ""
}
