package model

import (
	"regexp"
	"slices"
	"testing"
)

func TestTableIsSound(t *testing.T) {
	table := priceTable()
	if table.Date != PricesDate {
		t.Errorf("PricesDate is %s, but the table is of %s", PricesDate, table.Date)
	}
	for name, b := range builtins() {
		if b.table != "" && len(table.Providers[b.table]) == 0 {
			t.Errorf("the table has nothing for %s", name)
		}
	}
	var check func(match)
	check = func(m match) {
		if _, err := regexp.Compile(m.Regex); err != nil {
			t.Error(err)
		}
		if m.Not != nil {
			check(*m.Not)
		}
		for _, part := range slices.Concat(m.Or, m.And) {
			check(part)
		}
	}
	for _, entries := range table.Providers {
		for _, entry := range entries {
			check(entry.Match)
			for _, rate := range entry.Tariff {
				if err := rate.validate(); err != nil {
					t.Errorf("%+v %v", entry.Match, err)
				}
			}
		}
	}
}
