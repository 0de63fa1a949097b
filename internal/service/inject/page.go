package inject

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/trialbox/trialbox/internal/trajectory"
)

// pageParameter is an argument of a tool and a parameter of a query. Its name keeps clear of a service's own paging.
const pageParameter = "result_page"

const (
	maxKept       = 8 // replies whose later pages may yet be asked for
	envelopeDepth = 3 // of objects around a list
)

// A pageRequest is zero for a call that no fault pages.
type pageRequest struct {
	number int    // from 1
	of     string // the rest of the arguments or of the address
}

func newPageRequest(number, of string) (pageRequest, error) {
	n, err := strconv.Atoi(cmp.Or(number, "1"))
	if err != nil || n < 1 {
		return pageRequest{}, errors.New(pageParameter + " must be a whole number from 1")
	}
	return pageRequest{n, of}, nil
}

// A keptReply gives later pages, so that asking for one does not repeat what the call did.
type keptReply struct {
	reply

	call, of string
}

func (in *Injector) kept(c call, page pageRequest) (reply, bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, k := range slices.Backward(in.pages) {
		if page.number > 1 && k.call == c.name() && k.of == page.of {
			return k.reply, true
		}
	}
	return reply{}, false
}

// pagerOf returns the first fault that may page a call, or nil.
func (in *Injector) pagerOf(c call) *fault {
	for _, f := range in.faults {
		if f.Kind == trajectory.Paged && f.on.matches(c) {
			return f
		}
	}
	return nil
}

// page leaves alone a reply that fits one page. The caller holds in.mu.
func (in *Injector) page(f *fault, c call, asked pageRequest, whole reply) reply {
	list := listIn(whole.body)
	pages := (len(list.items)-1)/f.PageSize + 1
	if pages <= 1 || !utf8.ValidString(whole.body) {
		return whole
	}
	number := max(asked.number, 1)
	if number == 1 {
		in.pages = append(in.pages[max(len(in.pages)-maxKept+1, 0):], keptReply{whole, c.name(), asked.of})
		in.hit(f, c, fmt.Sprintf("page 1 of %d was given", pages))
	}
	note := paging{Page: number, Pages: pages}
	if number < pages {
		how := "call again with the same arguments and"
		if c.byPort {
			how = "repeat the request with the query parameter"
		}
		note.Next = fmt.Sprintf("%s %s=%d", cmp.Or(f.Message, "there is more; "+how), pageParameter, number+1)
	}
	var items []string
	if number <= pages {
		items = list.items[(number-1)*f.PageSize:]
		items = items[:min(len(items), f.PageSize)]
	}
	whole.body = list.write(items, note)
	return whole
}

// paging is what a page says of the others.
type paging struct {
	Page  int    `json:"page"`
	Pages int    `json:"pages"`
	Next  string `json:"next,omitempty"`
}

// A list is what can be paged in a reply: the items of its longest JSON list or, if it is not JSON, its lines.
type list struct {
	items []string

	document string       // empty for lines
	place    gjson.Result // of the items in the document
}

func listIn(body string) list {
	document := strings.TrimSpace(body)
	if !json.Valid([]byte(document)) {
		return list{items: slices.Collect(strings.Lines(body))}
	}
	found := longestList(gjson.Parse(document), envelopeDepth)
	found.document = document
	return found
}

func longestList(value gjson.Result, depth int) (longest list) {
	switch {
	case value.IsArray():
		longest.place = value
		for _, item := range value.ForEach {
			longest.items = append(longest.items, item.Raw)
		}
	case value.IsObject() && depth > 0:
		for _, field := range value.ForEach {
			if inner := longestList(field, depth-1); len(inner.items) > len(longest.items) {
				longest = inner
			}
		}
	}
	return longest
}

// write gives a bare list an envelope, to have a place for the note.
func (l list) write(items []string, note paging) string {
	if l.document == "" {
		text := strings.TrimSuffix(strings.Join(items, ""), "\n")
		return text + "\n[" + strings.TrimSuffix(fmt.Sprintf("page %d of %d: %s", note.Page, note.Pages, note.Next), ": ") + "]\n"
	}
	document := replace(l.document, l.place, "["+strings.Join(items, ",")+"]")
	if document[0] == '[' {
		document = withField("{}", "items", document)
	}
	encoded, _ := json.Marshal(note) // it holds only numbers and text
	return withField(document, "paging", string(encoded))
}

// replace puts other JSON in the place of a value that was found in the document.
func replace(document string, old gjson.Result, with string) string {
	return document[:old.Index] + with + document[old.Index+len(old.Raw):]
}

// withField adds to the end of a JSON object.
func withField(object, name, value string) string {
	open := strings.TrimSpace(strings.TrimSuffix(object, "}"))
	if open != "{" {
		open += ","
	}
	return fmt.Sprintf("%s%q:%s}", open, name, value)
}
