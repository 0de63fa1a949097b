package sheet

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
)

const howToQuote = `put the whole cell in double quotes, and write each " inside it as ""`

// delimited returns a reader that takes whichever delimiter gives the best header.
func delimited(delimiters string) func([]byte, Options) (*Table, []Mistake) {
	return func(data []byte, options Options) (*Table, []Mistake) {
		text, mistakes := decode(data)
		if mistakes != nil {
			return nil, mistakes
		}
		start, candidates := scanner{rest: text, line: 1}, delimiters
		if hint := regexp.MustCompile(`^"?(?i:sep)=([[:punct:]\t])"?[,;\t ]*\n`).FindStringSubmatch(text); hint != nil {
			start, candidates = scanner{rest: text[len(hint[0]):], line: 2}, hint[1]
		}
		var readings []reading
		for _, start.delimiter = range []byte(candidates) {
			readings = append(readings, readingOf(start, options))
		}
		chosen := slices.MaxFunc(readings, reading.compare)
		best, top := chosen.scanner, chosen.header
		for _, other := range readings {
			if top.filled > 1 && other.delimiter != best.delimiter && other.compare(chosen) == 0 {
				return nil, mistakef(chosen.row, "could be split at %q or at %q; add a first line that says which, like sep=%c", best.delimiter, other.delimiter, other.delimiter)
			}
		}
		records := best.records(headerWithin + maxRows + 1)
		if cellsIn(records) > maxCells {
			return nil, tooLarge()
		}
		if len(records) > 0 {
			if head := records[top.index]; head.mistake != "" {
				return nil, []Mistake{{head.Number, head.mistake}}
			}
			vetWidths(records[top.index], records[top.index+1:], best.delimiter)
		}
		return gridOf(records).table(top)
	}
}

// A reading is what one delimiter makes of the start of a file.
type reading struct {
	scanner
	header

	row    int  // the header's number
	steady bool // the delimiter splits the header, the next row, and most rows below
}

func readingOf(start scanner, options Options) reading {
	r := reading{scanner: start}
	g := gridOf(start.records(headerWithin))
	if r.header = g.findHeader(options.Known); r.filled > 1 {
		below := g[r.index+1:]
		split := slices.DeleteFunc(slices.Clone(below), func(row gridRow) bool { return len(row.cells) < 2 })
		r.row, r.steady = g[r.index].Number, 2*len(split) > len(below) && len(below[0].cells) > 1
	}
	return r
}

// compare is positive if r is the likelier. A steady reading beats a fuller header further down, which decimal commas can make.
// One cell is no better than none, since any line read with the wrong delimiter is one cell.
func (r reading) compare(other reading) int {
	earlier := other.row - r.row
	if r.known == other.known && (earlier > 0 && r.steady || earlier < 0 && other.steady) {
		return earlier
	}
	return cmp.Or(r.known-other.known, max(r.filled, 1)-max(other.filled, 1), earlier)
}

func gridOf(records []record) grid {
	g := make(grid, len(records))
	for i, r := range records {
		g[i] = r.gridRow
	}
	return g
}

func cellsIn(records []record) (n int) {
	for _, r := range records {
		n += len(r.cells)
	}
	return n
}

// vetWidths marks the records in which a delimiter has split a cell. Even an empty field too many
// is the sign of that, unless every record has it.
func vetWidths(head record, records []record, delimiter byte) {
	named := usedWidth(head.cells)
	uniform := len(records) > 1 && !slices.ContainsFunc(records, func(r record) bool { return len(r.cells) != len(records[0].cells) })
	for i, r := range records {
		switch {
		case r.mistake != "":
		case usedWidth(r.cells) > named || len(r.cells) > len(head.cells) && !uniform:
			records[i].mistake = fmt.Sprintf("line %d has %d fields, but the header has %d; if a cell has a %q in it, %s",
				r.line, len(r.cells), named, delimiter, howToQuote)
		case r.cutJSON:
			records[i].mistake = fmt.Sprintf("line %d has JSON that a %q cuts into several fields; %s", r.line, delimiter, howToQuote)
		}
	}
}

// usedWidth is the number of cells up to the last that is filled.
func usedWidth(cells []Cell) int {
	for len(cells) > 0 && !cells[len(cells)-1].isFilled() {
		cells = cells[:len(cells)-1]
	}
	return len(cells)
}
