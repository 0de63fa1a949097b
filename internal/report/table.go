package report

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
)

const columnGap = 2

// A table has a header and rows of the same length. A column that is empty in every row is left out.
type table struct {
	header []string
	rows   [][]string
	right  []int // the columns that align to the right
	names  []int // the columns that are shortened, the widest first, if the table would not fit
}

func (t *table) add(cells ...string) { t.rows = append(t.rows, cells) }

// widths returns 0 for a column that is left out.
func (t *table) widths() []int {
	widths := make([]int, len(t.header))
	for i, title := range t.header {
		for _, row := range t.rows {
			widths[i] = max(widths[i], lipgloss.Width(row[i]))
		}
		if widths[i] > 0 {
			widths[i] = max(widths[i], lipgloss.Width(title))
		}
	}
	const narrowest = 16
	for len(t.names) > 0 && totalWidth(widths) > pageWidth {
		widest := slices.MaxFunc(t.names, func(a, b int) int { return widths[a] - widths[b] })
		if widths[widest] <= narrowest {
			break
		}
		widths[widest]--
	}
	return widths
}

func totalWidth(widths []int) int {
	total := len(indent) - columnGap
	for _, width := range widths {
		if width > 0 {
			total += width + columnGap
		}
	}
	return total
}

func (t *table) fits() bool { return totalWidth(t.widths()) <= pageWidth }

// lines returns the header, and then each row.
func (t *table) lines() []string {
	widths := t.widths()
	var lines []string
	for _, row := range slices.Concat([][]string{t.header}, t.rows) {
		var cells []string
		for i, cell := range row {
			if widths[i] == 0 {
				continue
			}
			cell = shorten(cell, widths[i])
			padding := strings.Repeat(" ", max(widths[i]-lipgloss.Width(cell), 0))
			if slices.Contains(t.right, i) {
				cells = append(cells, padding+cell)
			} else {
				cells = append(cells, cell+padding)
			}
		}
		lines = append(lines, strings.TrimRight(indent+strings.Join(cells, strings.Repeat(" ", columnGap)), " "))
	}
	lines[0] = dim(lines[0])
	return lines
}

func (p *page) table(t *table) {
	for _, line := range t.lines() {
		p.line(line)
	}
}
