package browser

import "testing"

func TestResolve(t *testing.T) {
	for written, want := range map[string]string{
		"shop.example":                    "http://shop.example",
		" shop.example:8080/a ":           "http://shop.example:8080/a",
		"HTTPS://shop.example/a":          "http://shop.example/a",
		"/帮助":                             "http://news.example/帮助",
		"?page=2":                         "http://news.example/list?page=2",
		"/a%2Fb%FF":                       "http://news.example/a%2Fb%FF",
		"":                                "",
		"file:///etc/passwd":              "",
		" FILE://localhost/etc/passwd":    "",
		"fi\tle:///etc/passwd":            "",
		"chrome://version":                "",
		"about:version":                   "",
		"devtools://devtools":             "",
		"view-source:http://shop.example": "",
		"javascript:alert(1)":             "",
		"javascript:1+1":                  "",
		"data:text/html,hello":            "",
	} {
		got, err := resolve(written, "http://news.example/list")
		if readable(got) != want || (err != nil) != (want == "") {
			t.Errorf("resolve(%q) = %q, %v; want %q", written, got, err, want)
		}
	}
}
