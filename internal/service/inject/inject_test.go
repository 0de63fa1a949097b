package inject_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trialbox/trialbox/internal/diagnosis"
	"github.com/trialbox/trialbox/internal/service"
	"github.com/trialbox/trialbox/internal/service/servicetest"
	"github.com/trialbox/trialbox/internal/tool"
	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/yamlfile"
)

// A shop has orders 1 to 3. Each call of order, and each change, adds one.
type shop struct {
	service.Place

	mu     sync.Mutex
	orders []int
}

func (s *shop) do(verb string) tool.Result {
	s.mu.Lock()
	defer s.mu.Unlock()
	if verb == "order" {
		s.orders = append(s.orders, len(s.orders)+1)
	}
	return tool.JSON(s.orders)
}

func (s *shop) Tools() (tools []tool.Tool) {
	for _, verb := range []string{"list", "order"} {
		tools = append(tools, tool.New(s.Tool(verb), verb, func(context.Context, struct{}) (tool.Result, error) { return s.do(verb), nil }))
	}
	return append(tools, tool.New(s.Tool("relay"), "Order as another protocol would.", func(context.Context, struct{}) (tool.Result, error) {
		return tool.Text(fmt.Sprint(s.Guard("order", func() error { s.do("order"); return nil }))), nil
	}))
}

func (s *shop) State(context.Context) (any, error) {
	return map[string]string{"orders": s.do("list").Output}, nil
}

func (s *shop) Change(context.Context, int) error { s.do("order"); return nil }

func (s *shop) Endpoints() []service.Endpoint {
	verbs := map[string]string{"GET /orders": "list", "POST /orders": "order"}
	return []service.Endpoint{{
		Host: s.Name + ".example", Port: 80,
		Call: func(r *http.Request) string {
			if verb := verbs[r.Method+" "+r.URL.Path]; verb != "" {
				return s.Tool(verb)
			}
			return ""
		},
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if verb := verbs[r.Method+" "+r.URL.Path]; verb != "" && r.URL.RawQuery == "" {
				_, _ = io.WriteString(w, s.do(verb).Output)
			} else {
				http.NotFound(w, r)
			}
		}),
	}}
}

func bench() servicetest.Bench {
	fixed := service.NewKind("A shop.", func(*service.Source, *yamlfile.Node, struct{}) int { return 0 },
		func(_ context.Context, _ *int, at service.Place) (service.Service, error) {
			return &shop{Place: at, orders: []int{1, 2, 3}}, nil
		})
	changing := fixed
	changing.Changes = true
	return servicetest.Bench{Services: service.Kinds{"shop": changing, "fixed": fixed}}
}

func files(image string, faults ...string) servicetest.Files {
	return servicetest.Files{"task.yaml": "instruction: Order.\nenvironment: {image: " + image + "}\nservices: {shop: {}, old: {kind: fixed}}\n" +
		"checks: [answer: {equals: never}]\nfaults:\n- " + strings.Join(faults, "\n- ") + "\n"}
}

func TestTools(t *testing.T) {
	const three, four = "[1,2,3]", "[1,2,3,4]"
	for _, test := range []struct {
		faults      string
		calls       []string // VERB [ARGUMENTS] = part of the output
		unrecovered bool
	}{
		{"{on: shop_order, fail: 2}", []string{"order = 503", "list = " + three, "order = 503", "order = " + four}, false},
		{"{on: shop_order, fail: 8}", append(slices.Repeat([]string{"order = 503"}, 8), "order = "+four), false},
		{"{on: shop_order, fail: 1, message: 缺少参数}", []string{"order = 503 Service Unavailable: 缺少参数", "list = " + three}, true},
		{"{on: 'SHOP_*', rate_limit: 1, after: 2}", []string{"list = " + three, "order = " + four, "list = 429", "list = " + four}, false},
		{"{on: shop, fail: 1}; {on: shop, timeout: 1}", []string{"order = 503", "order = 504", "order = " + four}, false},
		{"{on: shop_order, timeout: 1, applied: true}", []string{"order = 504", "list = " + four}, false},
		{"{on: POST shop.example/orders*, fail: 1}", []string{"list = " + three, "order = 503"}, true},
		{"{on: shop_order, fail: 2}", []string{"relay = 503", "order = 503", "relay = <nil>", "list = " + four}, false},
		{
			"{on: shop, expire_login: true, after: 1}",
			[]string{"login = true", "list = " + three, "list = tool shop_login", "order = 401", "login = true", "order = " + four}, false,
		},
		{"{on: shop, expire_login: true, until: shop_order}", []string{"list = 401", "login = no tool", "order = " + four, "list = " + four}, false},
		{"{on: shop_list, malformed: 1}", []string{`list {"x":1} = are wrong`, "list = [1,"}, true},
		{"{on: shop_list, paged: 2}", []string{`list = {"items":[1,2],"paging":{"page":1,"pages":2,"next":"there is more`}, true},
		{
			"{on: shop_order, paged: 3}",
			[]string{"order = result_page=2", `order {"result_page":2} = {"items":[4],"paging":{"page":2,"pages":2}}`,
				`order {"result_page":9} = "items":[]`, `order {"result_page":0} = from 1`, "list = " + four}, false,
		},
		{"{on: shop_list, after: 1, change: {shop: x}}", []string{"list = " + three, "list = " + three, "list = " + four, "list = " + four}, false},
		{"{after_step: 2, change: {shop: x}}", []string{"list = " + three, "list = " + three, "list = " + four, "list = " + four}, false},
	} {
		t.Run(test.faults, func(t *testing.T) {
			trial := bench().Start(t, files("none", strings.Split(test.faults, "; ")...))
			for i, step := range test.calls {
				request, want, _ := strings.Cut(step, " = ")
				verb, arguments, found := strings.Cut(request, " ")
				if !found {
					arguments = "{}"
				}
				if got := trial.Try("shop_"+verb, arguments).Output; !strings.Contains(got, want) {
					t.Fatalf("call %d, %s, gave %s; want %s", i+1, request, got, want)
				}
			}
			found := trial.Finish().Diagnosis
			if len(found.Injected) == 0 || slices.ContainsFunc(found.Findings, func(f diagnosis.Finding) bool { return f.Cause == diagnosis.NoRecovery }) != test.unrecovered {
				t.Errorf("diagnosed as %+v; unrecovered is %t", found, test.unrecovered)
			}
		})
	}
}

func TestAnInjectedErrorIsNotTheAgentsMistake(t *testing.T) {
	trial := bench().Start(t, files("none", "{on: shop_order, fail: 1, message: invalid argument}"))
	trial.Try("shop_order", "{}")
	if found := trial.Finish().Diagnosis; len(found.Findings) != 1 || found.Primary().Cause != diagnosis.NoRecovery || found.Tools != nil {
		t.Errorf("diagnosed as %+v", found)
	}
}

func TestAMangledReplyKeepsItsValue(t *testing.T) {
	got := bench().Start(t, files("none", "{on: shop_list, malformed: 1}")).Try("shop_list", "{}")
	if got.Failed || got.Output != "[1," || got.Value != "[1,2,3]" {
		t.Errorf("got %+v", got)
	}
}

func TestChanceIsSeeded(t *testing.T) {
	hits := func(twin string) (failed []bool) {
		task := files("none", "{on: shop, fail: 1000, chance: 0.3}")
		task["task.yaml"] += "limits: {steps: 200}\ntags: {twin: " + twin + "}\n"
		trial := bench().Start(t, task)
		for range 200 {
			failed = append(failed, trial.Try("shop_order", "{}").Failed)
		}
		return failed
	}
	first := hits("a")
	if n := strings.Count(fmt.Sprint(first), "true"); n < 40 || n > 80 {
		t.Errorf("%d of 200 calls were hit", n)
	}
	if !slices.Equal(first, hits("a")) || slices.Equal(first, hits("b")) {
		t.Error("the hits do not follow from the twin tag")
	}
}

func TestPorts(t *testing.T) {
	task := files("host", "{on: shop_order, rate_limit: 2}", "{on: GET shop.example, expire_login: true}", "{on: shop_list, paged: 2}", "{on: read_file, fail: 1}")
	trial := bench().Start(t, task)
	if !trial.Try("shop_order", "{}").Failed || !strings.Contains(trial.Try("read_file", `{"path":"x"}`).Output, "503") {
		t.Error("a tool was not hit")
	}
	for _, step := range [][2]string{
		{"POST /orders", "Retry-After: 1"}, {"POST /orders", "[1,2,3,4]"},
		{"GET /orders", "with POST http://shop.example/login"}, {"POST /v1/login", "logged_in"},
		{"GET /orders", "query parameter result_page=2"}, {"GET /orders?result_page=2", `"items":[3,4]`}, {"GET /none?key=x", "404"},
	} {
		if got := trial.Bash(`exec 3<>/dev/tcp/shop.example/80; printf '` + step[0] + ` HTTP/1.0\r\n\r\n' >&3; cat <&3`); !strings.Contains(got, step[1]) {
			t.Errorf("%s gave %s; want %s", step[0], got, step[1])
		}
	}
	want := []diagnosis.Injected{
		{Kind: trajectory.RateLimit, Recoverable: true, Recovered: true}, {Kind: trajectory.Fail, Recoverable: true},
		{Kind: trajectory.ExpireLogin, Recoverable: true, Recovered: true}, {Kind: trajectory.Paged, Recoverable: true, Recovered: true},
	}
	if diff := cmp.Diff(want, trial.Finish().Diagnosis.Injected); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	var requests []trajectory.Request
	for _, e := range trial.Evidence().Events {
		if e.Request != nil {
			requests = append(requests, *e.Request)
		}
	}
	last := trajectory.Request{Service: "shop", Failed: true, Method: "GET", Address: "shop.example/none", Status: 404}
	if len(requests) != 7 || requests[6] != last {
		t.Errorf("recorded %+v", requests)
	}
}

func TestMistakes(t *testing.T) {
	for fault, want := range map[string]string{
		"{on: shop}":                                "task.yaml:6:3: the fault has no kind",
		"{fail: 1}":                                 "does not say when",
		"{on: shop, fail: 1, paged: 2}":             "has fail and paged",
		"{on: shop, fail: 0}":                       "task.yaml:6:20: fail is how many",
		"{on: shop, fail: 1, chance: 30}":           "0.3 for 30%",
		"{on: shop, fail: 1, applied: true}":        "applied goes only with timeout",
		"{after_step: 2, fail: 1}":                  "after_step goes only with a change",
		"{on: shop, expire_login: false}":           "would do nothing",
		"{on: shpo_list, fail: 1}":                  `task.yaml:6:8: "shpo_list" matches nothing`,
		"{on: bash, fail: 1}":                       "matches nothing",
		"{on: shop.example/orders, fail: 1}":        "is not a service, a tool or a request",
		"{on: shop, expire_login: true, until: x*}": "matches nothing",
		"{after_step: 1, change: {mail: x}}":        `no service "mail"`,
		"{after_step: 1, change: {old: x}}":         "fixed cannot be changed",
	} {
		if got := bench().Mistakes(t, files("none", fault)); !strings.Contains(got, want) || strings.Contains(got, "\n") {
			t.Errorf("%s: got %q, want only %q", fault, got, want)
		}
	}
}

func TestATargetThatMatchesNothingErrsAtTheStart(t *testing.T) {
	for _, on := range []string{"shop_lsit", "GET wiki.example/"} {
		got := bench().Start(t, files("none", "{on: "+on+", fail: 1}")).Finish()
		if got.Fault == "" || !strings.Contains(got.Reason, "fault 1: \""+on+"\" matches no tool") {
			t.Errorf("%s: got %+v", on, got.Summary)
		}
	}
}
