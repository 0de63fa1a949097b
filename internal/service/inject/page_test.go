package inject

import (
	"encoding/json"
	"testing"
)

func TestAPageKeepsItsEnvelope(t *testing.T) {
	const note = `"paging":{"page":1,"pages":2}}`
	for body, want := range map[string]string{
		" [1, 2]\n": `{"items":[1],` + note,
		`{"tags":[0], "data": {"行": ["甲", "乙"] }, "n":2 }`: `{"tags":[0], "data": {"行": ["甲"] }, "n":2,` + note,
		"a\nb\n": "a\n[page 1 of 2]\n",
	} {
		if list := listIn(body); list.write(list.items[:1], paging{Page: 1, Pages: 2}) != want {
			t.Errorf("%q gave %q, want %q", body, list.write(list.items[:1], paging{Page: 1, Pages: 2}), want)
		}
	}
}

func FuzzJSONStaysJSON(f *testing.F) {
	for _, seed := range []string{`{}`, ` [ 1 ,{"a":[]} ] `, `{"a" : {"b":[1,"]"]}}`, `{"properties":{ }}`, `{"properties":true}`, `{"properties":{"a":{}}}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		if !json.Valid([]byte(body)) {
			return
		}
		if list := listIn(body); len(list.items) > 0 && !json.Valid([]byte(list.write(list.items[1:], paging{}))) {
			t.Errorf("a page of %s is not JSON", body)
		}
		if got := withPageParameter(json.RawMessage(body)); !json.Valid(got) {
			t.Errorf("the schema %s became %s", body, got)
		}
	})
}

func TestGlob(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"/a*", "/a/b"}: true, {"/a", "/a/b"}: false, {"*", ""}: true, {"a*a", "a"}: false, {"*b*d", "abcbd"}: true, {"*b*b", "ab"}: false,
	} {
		if glob(pair[0], pair[1]) != want {
			t.Errorf("glob%q is not %t", pair, want)
		}
	}
}
