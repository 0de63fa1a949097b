package plain

import "testing"

func TestText(t *testing.T) {
	for in, want := range map[string]string{
		"a\x00\xff\xfe\x1b[2Jb": `a\x00\xff\xfe\x1b[2Jb`,
		"价格\t12\r\nnext\rover":  "价格\t12\nnext\\x0dover",
		"\u009b1m \u202eright":  `\u009b1m \u202eright`,
		"kept \ufffd":           "kept \ufffd",
	} {
		if got := Text(in); got != want {
			t.Errorf("Text(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestLine(t *testing.T) {
	for in, want := range map[string]string{"\ta\n\tb\n": "a b", "一二三四五": "一二三四五", "一二三四五六": "一二三四…"} {
		if got := Line(in, 5); got != want {
			t.Errorf("Line(%q, 5) = %q, want %q", in, got, want)
		}
	}
}
