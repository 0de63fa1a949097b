package inject_test

import (
	"strings"
	"testing"

	"github.com/trialbox/trialbox/internal/service"
	"github.com/trialbox/trialbox/internal/service/servicetest"
	"github.com/trialbox/trialbox/internal/service/site"
)

const siteTask = `
instruction: Look.
environment: {image: none}
checks: [answer: {equals: never}]
services:
  wiki: {kind: site, folder: wiki, fetch: true, login: {users: {ada: key}, protects: /none}}
faults:
  - {on: "GET wiki.example/prices*", fail: 1}
  - {on: "GET wiki.example/long.txt", paged: 4}
  - {on: wiki, expire_login: true, after: 5}
  - {on: "* wiki.example/prices*", change: {wiki: {folder: later}}}
`

func TestASitesFetchToolIsMatchedByItsAddress(t *testing.T) {
	trial := servicetest.Bench{Services: service.Kinds{"site": site.Kind()}}.Start(t, servicetest.Files{
		"task.yaml": siteTask, "wiki/index.html": "home", "wiki/prices.html": "old", "later/prices.html": "new", "wiki/long.txt": "a\nb\nc\n",
	})
	for _, step := range [][2]string{
		{`{"url":"/"}`, "home"},
		{`{"url":"http://wiki.example/prices.html"}`, "503"},
		{`{"url":"prices.html"}`, "old"},
		{`{"url":"/long.txt"}`, "result_page=2"},
		{`{"url":"/long.txt","result_page":2}`, "c\n[page 2 of 2]"},
		{`{"url":"/prices.html"}`, "401"},
		{`{"url":"/login"}`, "Password"},
		{`{"url":"/login","post":"username=ada&password=guess"}`, "is wrong"},
		{`{"url":"/prices.html"}`, "401"},
		{`{"url":"/login","post":"username=ada&password=key"}`, "home"},
		{`{"url":"/prices.html"}`, "new"},
	} {
		if got := trial.Try("wiki_fetch", step[0]).Output; !strings.Contains(got, step[1]) {
			t.Fatalf("%s gave %q; want %q", step[0], got, step[1])
		}
	}
}
