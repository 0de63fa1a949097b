package site_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trialbox/trialbox/internal/service"
	"github.com/trialbox/trialbox/internal/service/servicetest"
	"github.com/trialbox/trialbox/internal/service/site"
)

const shop = `
instruction: Shop.
services:
  shop:
    kind: site
    folder: pages
    fetch: true
    search: /search
    redirects: {/old: /docs/, /loop: /loop}
    login: {users: {ada: tea}, protects: [/account]}
    forms:
      - {path: /order, page: thanks.html, required: [tea]}
      - {path: /vote, page: thanks.html, method: get}
`

func bench() servicetest.Bench {
	return servicetest.Bench{Services: service.Kinds{"site": site.Kind()}}
}

func files(task string, more servicetest.Files) servicetest.Files {
	all := servicetest.Files{
		"task.yaml": task,
		"pages/index.html": "\ufeff<title>Harbour</title><h1>Tea</h1>\r\n<p>Fine\n<b>tea</b>: <a href='帮助'>help</a><script>x</script><p hidden>No</p>" +
			`<table><tr><td>Sencha<td>4</table><form method=post action=order><label>Tea <input name=tea required></label><button>Buy</button></form>`,
		"pages/帮助.html":                "<title>帮助</title>退货政策：七天内可以退货。",
		"pages/docs/index.html":        "<a href=terms>Terms</a>",
		"pages/list.html":              "first",
		"pages/list@page=2.html":       "second",
		"pages/list@page=2&tea=a.html": "narrow",
		"pages/long.txt":               strings.Repeat("茶", 4000) + "end",
		"pages/thanks.html":            "Code 77",
		"pages/thanks@tea=none.html":   "Sold out",
		"pages/404.html":               "Lost",
		"pages/account/orders.html":    "Secret orders",
		"pages/accounts.html":          "Open to all",
		"pages/价格.csv":                 "茶,9\n",
		"pages/logo.png":               "\x89PNG\xff",
	}
	maps.Copy(all, more)
	return all
}

func wantPass(t *testing.T, trial *servicetest.Trial) {
	t.Helper()
	if result := trial.Finish(); result.Score != 1 {
		t.Errorf("score %v: %s", result.Score, result.Reason)
	}
}

func TestFetch(t *testing.T) {
	trial := bench().Start(t, files(shop+`
environment: {image: none}
checks:
  - expect: 'state.shop.submissions.map(s, s.fields) == [{"tea": ["绿", "b"]}, {"tea": "none"}, {"for": "x"}]'
  - expect: 'state.shop.submissions[0].user == "ada" && "/帮助" in state.shop.activity.visited && "怎么退货" in state.shop.activity.searches'
`, nil))
	want := `http://shop.example/
Title: Harbour

# Tea
Fine tea: [help](/帮助)
| Sencha | 4
<form POST /order>
Tea <input name="tea" required> <button>Buy</button>
</form>`
	if diff := cmp.Diff(want, trial.Call("shop_fetch", `{"url": "/"}`)); diff != "" {
		t.Error(diff)
	}
	for _, c := range []struct {
		arguments, want string
		failed          bool
	}{
		{`"shop.example/帮助"`, "七天", false},
		{`"http://shop.example/%E5%B8%AE%E5%8A%A9.html"`, "七天", false},
		{`"/docs"`, "[Terms](/docs/terms)", false},
		{`"/old"`, "http://shop.example/docs/", false},
		{`"/loop"`, "without end", true},
		{`"/list?page=1"`, "first", false},
		{`"/list?x=1&page=2"`, "second", false},
		{`"/list?tea=A&page=2"`, "narrow", false},
		{`"/long.txt", "part": 2`, "Part 2 of 2\n\nend", false},
		{`"/long.txt", "part": 3`, "1 to 2", true},
		{`"/logo.png"`, "only text", true},
		{`"/thanks"`, "Lost", true},
		{`"/../task.yaml"`, "HTTP 404", true},
		{`"http://other.example/"`, "not on http://shop.example", true},
		{`"/search?q=怎么退货"`, "Pages found: 1\n[帮助](/帮助)\n退货政策", false},
		{`"/search?q=secret+code&page=99"`, "Pages found: 0", false},
		{`"/accounts"`, "Open to all", false},
		{`"/x/../account/orders"`, `name="password"`, false},
		{`"/login", "post": "username=ada&password=no"`, "HTTP 401", true},
		{`"/login?next=/account/orders", "post": "username=ada&password=tea"`, "Secret orders", false},
		{`"/search?q=SECRET"`, "Pages found: 1", false},
		{`"/list", "post": "a=b"`, "HTTP 405", true},
		{`"/order", "post": "tea=+"`, "Fill in: tea", true},
		{`"/order", "post": "tea=绿&tea=b"`, "Code 77", false},
		{`"/order", "post": "tea=none"`, "Sold out", false},
		{`"/vote?for=x"`, "Code 77", false},
	} {
		if got := trial.Try("shop_fetch", `{"url": `+c.arguments+`}`); got.Failed != c.failed || !strings.Contains(got.Output, c.want) {
			t.Errorf("%s: failed is %t, want %t with %q in:\n%s", c.arguments, got.Failed, c.failed, c.want, got.Output)
		}
	}
	wantPass(t, trial)
	if got := trial.Again().Call("shop_fetch", `{"url": "/account/orders"}`); strings.Contains(got, "Secret") {
		t.Error("a login outlived its trial")
	}
}

func TestPort(t *testing.T) {
	trial := bench().Start(t, files(shop+`
checks:
  - expect: 'state.shop.submissions.map(s, s.fields) == [{"tea": "a"}, {"tea": "b"}, {"tea": "c", "n": "2"}]'
`, nil))
	if trial.Bash("type -P curl || echo none") == "none\n" {
		t.Skip("curl is not installed")
	}
	for command, want := range map[string]string{
		`curl -si $SHOP_URL/价格.csv`:                                                           "filename*=utf-8''%E4%BB%B7%E6%A0%BC.csv",
		`curl -si $SHOP_URL/帮助`:                                                               "text/html; charset=utf-8",
		`curl -sib session=x $SHOP_URL/account/orders`:                                        "Location: /login?next=%2Faccount%2Forders",
		`printf %300000s | curl -sd @- $SHOP_URL/order`:                                       "at most 256 KiB",
		`curl -sLc jar -d 'username=ada&password=tea' "$SHOP_URL/login?next=/account/orders"`: "Secret orders",
		`curl -sd tea=a $SHOP_URL/order -: -sF tea=b $SHOP_URL/order -: -sH 'Content-Type: application/json' -d '{"tea": "c", "n": 2}' $SHOP_URL/order`: "Code 77Code 77Code 77",
	} {
		if got := trial.Bash(command); !strings.Contains(got, want) {
			t.Errorf("%s: want %q in:\n%s", command, want, got)
		}
	}
	wantPass(t, trial)
}

func TestSearchPages(t *testing.T) {
	many := servicetest.Files{}
	for i := range 11 {
		many[fmt.Sprintf("pages/p%02d.html", i)] = strings.Repeat("oolong ", i+1)
	}
	trial := bench().Start(t, files(shop+"environment: {image: none}\nchecks: [{answer: {contains: x}}]", many))
	if got := trial.Call("shop_fetch", `{"url": "/search?q=oolong"}`); !strings.Contains(got, "11\n[/p10]") || !strings.HasSuffix(got, "[Next](/search?q=oolong&page=2)") {
		t.Errorf("page 1:\n%s", got)
	}
	if got := trial.Call("shop_fetch", `{"url": "/search?q=oolong&page=2"}`); !strings.HasSuffix(got, "11\n[/p00](/p00)\noolong") {
		t.Errorf("page 2:\n%s", got)
	}
}

func TestMistakes(t *testing.T) {
	got := bench().Mistakes(t, files(`instruction: Shop.
checks: [{answer: {contains: x}}]
services:
  site:
    folder: pages
    host: http://shop.example
    search: search
    redirects: {/a: b}
    login: {users: {}}
    forms:
      - {path: /order, page: none.html}
      - {path: /order/, page: thanks.html}
      - {path: /b, page: thanks.html, method: put}
`, servicetest.Files{"pages/docs.html": "twice", "pages/gbk.html": "\xb2\xe8"}))
	for _, want := range []string{
		`:6:11: "http://shop.example" cannot be`, `:7:13: "search" is not a path`, `:8:21: "b" is nowhere`, ":9:12: nobody",
		":11:30: the site's folder has no file", ":12:16: another form", ":13:47: unknown method", "same address as docs.html", "gbk.html: is not text",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("want %q in:\n%s", want, got)
		}
	}
}

func TestValuesAndChanges(t *testing.T) {
	trial := bench().Start(t, files(shop+`
environment: {image: none}
values: {firm: 'A <b> & "C"'}
faults: [{on: shop_fetch, after: 1, change: {shop: {folder: later}}}]
checks: [{answer: {contains: x}}]
`, servicetest.Files{
		"pages/firm.html": "<p>{{firm}}</p>", "pages/firm.json": `{"firm": "{{firm}}"}`,
		"later/firm.html": "Closed", "later/news.html": "We have closed",
	}))
	for _, c := range [][2]string{
		{"/firm", `A <b> & "C"`}, {"/firm.json", `\"C\""}`}, {"/firm", "Closed"}, {"/search?q=closed", "Pages found: 2"},
	} {
		if got := trial.Call("shop_fetch", `{"url": "`+c[0]+`"}`); !strings.Contains(got, c[1]) {
			t.Errorf("%s: want %q in:\n%s", c[0], c[1], got)
		}
	}
}
