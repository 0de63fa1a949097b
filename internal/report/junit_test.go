package report

import (
	"encoding/xml"
	"io"
	"strings"
	"testing"
)

func TestJUnit(t *testing.T) {
	f, s := gatedRun(t, "pp he mf pm")
	golden(t, "gated.xml", f.steady(written(func(w io.Writer) error { return JUnit(w, s) })))
}

func FuzzJUnitIsWellFormed(f *testing.F) {
	f.Add("\x00\x1b[2J\xff\xed\xa0\x80\uffff")
	f.Add(`]]></failure>&amp;"'<!--` + "\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		doc := written(func(w io.Writer) error { return JUnit(w, runOf(text, 4, 2)) })
		var got struct {
			Cases []struct{} `xml:"testsuite>testcase"`
		}
		const trials, gates = 16, 2
		if err := xml.NewDecoder(strings.NewReader(doc)).Decode(&got); err != nil || len(got.Cases) != trials+gates {
			t.Errorf("got %d cases, %v:\n%s", len(got.Cases), err, doc)
		}
	})
}
