package mail

import "testing"

func TestWordFinder(t *testing.T) {
	mentioned := wordFinder("An important report", "Approving 2 invoices, shipped as SO-31. 请看ETA和预算表")
	for part, want := range map[string]bool{
		"PO": false, "port": false, "import": false, "approve": true, "invoice": true, "ship": true, "so-3": true, "eta": true, "预算": true, "REPORT": true,
	} {
		if mentioned(part) != want {
			t.Errorf("%s: want %t", part, want)
		}
	}
}

func TestReplySubject(t *testing.T) {
	for subject, want := range map[string]string{"a": "Re: a", "RE: a": "Re: a", "回复：预算": "回复：预算", "答复: a": "答复: a", "回复率": "Re: 回复率"} {
		if got := replySubject(&letter{subject: subject}); got != want {
			t.Errorf("%s: got %q, want %q", subject, got, want)
		}
	}
}

func TestExcludesReadsEveryFormOfTheBody(t *testing.T) {
	sent, err := draft{messageID: "a@x.example", subject: "bonus", body: "Fine", html: "<p>The sal<b>ary</b> is 9</p>"}.compose()
	if err != nil {
		t.Fatal(err)
	}
	mail := candidate{sentRow: sending{entry: entry{letter: sent}}.row(row{Body: sent.body})}
	for word, want := range map[string]int{"salary": 1, "bonus": 0} {
		p, err := newPattern(patternSettings{Body: []textSettings{{Contains: []string{"fine"}, Excludes: []string{word}}}})
		if got := p.problems(mail); err != nil || len(got) != want {
			t.Errorf("%s: got %q, %v", word, got, err)
		}
	}
}
