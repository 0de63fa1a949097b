package api

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/trialbox/trialbox/internal/sheet"
)

// Sizes of a page, where the operation has parameters for paging and where it has none.
const (
	defaultPage = 50
	maxPage     = 1000
)

// A page is the part of a list that a response holds.
type page struct {
	offset, limit, total int
	first                int // the number of the first page
}

func (p *page) end() int { return min(p.offset+p.limit, p.total) }

// facts are by the folded names that envelopes give them.
func (p *page) facts() map[string]any {
	facts := map[string]any{}
	name := func(fact any, names string) {
		for each := range strings.FieldsSeq(names) {
			facts[each] = fact
		}
	}
	name(int64(p.total), "total count totalcount totalitems totalresults totalelements")
	name(int64(p.offset), "offset skip")
	name(int64(p.limit), "limit perpage pagesize size")
	name(int64(p.first+p.offset/p.limit), "page currentpage pagenumber")
	name(int64((p.total+p.limit-1)/p.limit), "pages totalpages")
	name(p.end() < p.total, "hasmore hasnext more")
	if p.end() < p.total {
		name(int64(p.end()), "nextoffset nextcursor nextpagetoken")
		name(int64(p.first+p.offset/p.limit+1), "nextpage")
	}
	return facts
}

// list returns a page of the rows that fit the query.
func (x *exchange) list() (rows, *page) {
	found := slices.DeleteFunc(append(rows{}, x.store.Rows[x.of.Name]...), func(r row) bool { return !x.owns(r) })
	p := &page{limit: maxPage, first: 1}
	var limit, number int
	for _, declared := range x.op.Parameters {
		if declared.In != "query" {
			continue
		}
		value, given := x.params[declared.Name]
		count, _ := strconv.Atoi(cmp.Or(text(value), text(decode(declared.Shape.Default)))) // anything else is 0, or not given
		count = min(max(count, 0), maxRows)
		switch name := declared.Name; {
		case among(name, "limit", "perpage", "pagesize", "maxresults"):
			limit = min(cmp.Or(count, defaultPage), maxPage)
		case among(name, "offset", "skip", "cursor", "pagetoken"):
			p.offset = max(p.offset, count)
		case among(name, "page", "pagenumber"):
			if number = count; declared.Shape.Minimum != nil && *declared.Shape.Minimum == 0 {
				p.first = 0
			}
			p.limit = defaultPage
		case given && text(value) != "":
			if fits := x.filter(declared, value); fits != nil {
				found = slices.DeleteFunc(found, func(r row) bool { return !fits(r) })
			}
		}
	}
	p.total, p.limit = len(found), cmp.Or(limit, p.limit)
	p.offset = min(p.offset+max(number-p.first, 0)*p.limit, p.total)
	return found[p.offset:p.end()], p
}

// filter returns the test that a query parameter stands for, or nil.
func (x *exchange) filter(p parameter, value any) func(row) bool {
	field := x.of.Row.field(p.Name)
	if field == "" && among(p.Name, "q", "query", "search", "keyword", "keywords") {
		words := strings.Fields(strings.ToLower(text(value)))
		return func(r row) bool {
			all := strings.ToLower(strings.Join(leaves(r), "\n"))
			return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(all, word) })
		}
	}
	if x.of.Row.Properties == nil && slices.ContainsFunc(x.store.Rows[x.of.Name], func(r row) bool { return r[p.Name] != nil }) {
		field = p.Name
	}
	if field == "" {
		return x.bound(sheet.Fold(p.Name), value)
	}
	if value == "all" && slices.Contains(p.Shape.Enum, "all") {
		return nil
	}
	wanted := leaves(value)
	return func(r row) bool {
		return slices.ContainsFunc(leaves(r[field]), func(have string) bool {
			return slices.ContainsFunc(wanted, func(want string) bool { return strings.EqualFold(have, want) })
		})
	}
}

// bound returns the test of a parameter such as min_price or date_to, or nil.
func (x *exchange) bound(name string, limit any) func(row) bool {
	for _, form := range []struct {
		prefix, suffix string
		outside        int
	}{{"min", "", -1}, {"max", "", 1}, {"", "min", -1}, {"", "max", 1}, {"", "from", -1}, {"", "to", 1}} {
		stem := strings.TrimSuffix(strings.TrimPrefix(name, form.prefix), form.suffix)
		if field := x.of.Row.field(stem); stem != name && field != "" {
			return func(r row) bool { return r[field] != nil && compare(text(r[field]), text(limit)) != form.outside }
		}
	}
	return nil
}

// compare orders numbers, or else text as far as the limit goes, so that a day takes in its hours.
func compare(value, limit string) int {
	a, errA := strconv.ParseFloat(value, 64)
	if b, errB := strconv.ParseFloat(limit, 64); errA == nil && errB == nil {
		return cmp.Compare(a, b)
	}
	return strings.Compare(value[:min(len(value), len(limit))], limit)
}

// leaves returns the single values in a value, as text, in no fixed order.
func leaves(value any) (found []string) {
	switch v := value.(type) {
	case row:
		for _, inner := range v {
			found = append(found, leaves(inner)...)
		}
	case []any:
		for _, inner := range v {
			found = append(found, leaves(inner)...)
		}
	default:
		found = []string{text(value)}
	}
	return found
}
