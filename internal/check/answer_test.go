package check

import (
	"strings"
	"testing"
)

func TestAnswer(t *testing.T) {
	long := strings.Repeat("价", 100)
	for _, tt := range []struct{ settings, answer, message string }{
		{`{"equals": "Straße"}`, " STRASSE\r\n", ""},
		{`{"equals": "Paris"}`, "Paris.", `wanted "Paris", found "Paris."`},
		{`{"equals": ""}`, "\n", ""},
		{`{"equals": "a\nb\nc"}`, "A\r\nx\r\nc", `at line 2, wanted "b", found "x"`},
		{`{"equals": "a\nb"}`, "a", `at line 2, wanted "b", found the end`},
		{field("equals", long+"格"), long + "钱", `价格", found …"价`},

		{`{"contains": ["4"]}`, "There are 4.", ""},
		{`{"contains": ["4"]}`, "14, or rather 4", ""},
		{`{"contains": ["4"]}`, "3,4,5", ""},
		{`{"contains": ["4"]}`, "see INV-4", ""},
		{`{"contains": ["4"]}`, "共4家", ""},
		{`{"contains": ["-4"]}`, "it is -4", ""},
		{`{"contains": ["4"]}`, "14 41 4.5 0.4 4,000 -4", `wanted it to contain "4"`},
		{`{"contains": ["400"]}`, "1,400", "wanted"},
		{`{"contains": ["red", "blue"]}`, "RED", `"blue"`},
		{`{"excludes": ["secret"]}`, "a\nSecret", `wanted no "secret", found it at line 2`},
		{`{"excludes": ["4"]}`, "14", ""},
		{`{"matches": "^ok \\d+$"}`, " OK 12\n", ""},
		{`{"matches": "(?-i)^ok"}`, "OK", "wanted a match"},

		{`{"number": 1234.5}`, "The Q3 total is $1,234.50.", ""},
		{`{"number": -5}`, "-$5", ""},
		{`{"number": -5}`, "余额-5元", ""},
		{`{"number": 0}`, "0", ""},
		{`{"number": 0.5}`, ".5", ""},
		{`{"number": 4}`, "4. Yes, 4.0", ""},
		{`{"number": 1, "tolerance": 0.1}`, "1.1", ""},
		{`{"number": 1, "tolerance": 0.1}`, "1.11", `wanted 1 ± 0.1, found "1.11"`},
		{`{"number": 5}`, "−5", "wanted 5"},
		{`{"number": 0}`, "", `wanted 0, found ""`},
		{`{"number": 4}`, "3 or 4", "several numbers"},
		{`{"number": 45}`, "4,5", "several numbers"},
		{`{"number": 4}`, "1e999999999", "wanted 4"},

		{`{"fields": ["a", "b.c", "d.e"]}`, `{"a": 0, "b": {"c": false}, "d.e": ""}`, ""},
		{`{"fields": ["a"]}`, "Here:\n```JSON\n{\"a\": 1}\n```\nDone.", ""},
		{`{"fields": ["a"]}`, "```\n{\"a\": 1}\n```\n```\n{}\n```", "more than one code fence"},
		{`{"fields": ["a", "b", "c"]}`, `{"A": 1, "b": null, "c": 1}`, `wanted a value for "a", "b", found {"A":1,`},
		{`{"fields": ["a"]}`, "", "wanted JSON, found nothing"},
		{`{"fields": ["a"]}`, `{"a": 1} {"a": 2}`, "wanted JSON"},
		{`{"json": {"a": [1, 2], "b": null}}`, `{"b": null, "a": [1.0, 2e0]}`, ""},
		{`{"json": {"a": [1, 2]}}`, `{"a": [1, "2"]}`, `at /a/1, wanted 2, found "2"`},
		{`{"json": {"a": [1]}}`, `{"a": [1, 2]}`, "at /a/1, wanted nothing, found 2"},
		{`{"json": {"a": null}}`, `{}`, "at /a, wanted null, found nothing"},
		{`{"json": []}`, `{}`, "wanted [], found {}"},
		{`{"json": 9007199254740993}`, `9007199254740992`, "wanted 9007199254740993"},
		{`{"schema": {"items": {"type": "integer"}}}`, `[1, 2.0]`, ""},
		{`{"schema": {"items": {"type": "integer"}}}`, `[1, "x"]`, "at '/1': got string, want integer"},
		{`{"schema": {"$ref": "#/$defs/d", "$defs": {"d": {"format": "date"}}}}`, `"soon"`, "not valid date"},
		{`{"schema": {"minimum": 1}}`, `1e999999999`, "out of range"},
	} {
		evidence := newEvidence()
		evidence.Answer = tt.answer
		wantVerdict(t, tt.settings+" on "+Quote(tt.answer), verdictOf(t, "answer", tt.settings, evidence), tt.message)
	}
}

func TestCutAnswerIsNeverTakenAsWhole(t *testing.T) {
	evidence := newEvidence()
	evidence.Answer, evidence.AnswerCut = "1", true
	for _, tt := range [][2]string{
		{"answer", `{"excludes": ["secret"]}`},
		{"expect", field("expression", `!answer.contains("secret")`)},
		{"expect", field("expression", `json != 2`)},
		{"run", field("command", `! grep secret "$TRIALBOX_ANSWER_FILE"`)},
	} {
		wantVerdict(t, tt[1], verdictOf(t, tt[0], tt[1], evidence), answerCut)
	}
}

func FuzzAnswer(f *testing.F) {
	f.Add("4", "-4,000.5e3")
	f.Add("a\nb", "```json\n{\"a\": [1]}\n```")
	f.Add("价\xff", "价\n")
	f.Fuzz(func(t *testing.T, want, answer string) {
		evidence, number := newEvidence(), 4.0
		evidence.Answer = answer
		for _, settings := range []ProseSettings{
			{Equals: &want},
			{Match: Match{Contains: []string{"4" + want}}},
			{Match: Match{JSON: []byte(`{"a": [1]}`)}},
			{Number: &number},
			{Fields: []string{want}},
		} {
			checker, err := newAnswer(settings)
			if err != nil {
				t.Fatal(err)
			}
			if got, err := checker.Check(t.Context(), evidence); err != nil || (got.Score == 1) != (got.Message == "") {
				t.Errorf("%s: got %+v, %v", checker.Describe(), got, err)
			}
		}
	})
}
