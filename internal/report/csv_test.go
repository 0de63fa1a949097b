package report

import (
	"io"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"
)

func TestCSV(t *testing.T) {
	f, s := gatedRun(t, "pp he mf pm")
	// Whether an id gets an apostrophe depends on its digits, which are random.
	ids := regexp.MustCompile(`(?m)^'?(\w{8}),'?(\w{12}),`)
	table := written(func(w io.Writer) error { return CSV(t.Context(), w, s, f.store) })
	golden(t, "gated.csv", f.steady(ids.ReplaceAllString(table, "$1,$2,")))
}

func TestTextCell(t *testing.T) {
	for _, text := range []string{"", "late-invoices", "task-7", "整理发票", "4 customers", "May", "a=b", "a, -b", "98baf3e599c7", "'007"} {
		if got := textCell(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
	for _, text := range []string{
		"=1+1", "+a", "-a", "@a", "＝a", "007", "1e5", " 4", "123456789012345678", "3-4", "1/2", "50%", "$5", "(5)", "１２",
		"9:30 PM", "SEPT2", "1 March", "2026年3月1日", "2026-03-01T12:00:00Z", "True", "#N/A",
	} {
		if got := textCell(text); got != "'"+text {
			t.Errorf("%q became %q, want an apostrophe before it", text, got)
		}
	}
	for text, want := range map[string]string{
		" =a": " '=a", "\t=a": "\t'=a", "\r=a": `\x0d=a`, `"=a`: `"'=a`, "a;=b": "a;'=b", "a;\r\n- b": "a;\n'- b", "\x00\xff": `\x00\xff`,
	} {
		if got := textCell(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestLongCellIsCut(t *testing.T) {
	for _, char := range []string{"x", "长", "😀"} {
		got := textCell(strings.Repeat(char, 40_000))
		if units := len(utf16.Encode([]rune(got))); units != maxCell+1 || !utf8.ValidString(got) || !strings.HasSuffix(got, "…") {
			t.Errorf("%s: got %d units, want %d and an ellipsis", char, units, maxCell)
		}
	}
}

func FuzzNoCellIsAFormula(f *testing.F) {
	f.Add("=a;=b\t+c\n -d;\"@e")
	f.Add(";;\n\"\"=a")
	formula := regexp.MustCompile(`(^|[;\t\r\n])[\s"]*[-=+@]`)
	f.Fuzz(func(t *testing.T, text string) {
		if got := textCell(text); formula.MatchString(got) {
			t.Errorf("%q became %q", text, got)
		}
	})
}
