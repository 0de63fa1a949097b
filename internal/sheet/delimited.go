package sheet

import (
	"fmt"
	"regexp"
	"slices"
)

const howToQuote = `put the whole cell in double quotes, and write each " inside it as ""`

// delimited returns a reader that takes whichever delimiter gives the best header, and the earlier of two as good.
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
		var best scanner
		var top header
		for i, delimiter := range []byte(candidates) {
			start.delimiter = delimiter
			if h := gridOf(start.records(headerWithin)).findHeader(options.Known); i == 0 || h.betterThan(top) {
				best, top = start, h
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
