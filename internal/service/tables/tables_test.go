package tables_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/trialbox/trialbox/internal/service"
	"github.com/trialbox/trialbox/internal/service/servicetest"
	"github.com/trialbox/trialbox/internal/service/tables"
	"github.com/trialbox/trialbox/internal/trial"
)

var bench = servicetest.Bench{Services: service.Kinds{"tables": tables.Kind()}}

const head = "instruction: Go.\nenvironment: {image: none}\n"

func shop(more string) servicetest.Files {
	return servicetest.Files{
		"task.yaml": head + `
services:
  shop:
    kind: tables
    tables:
      orders: {file: orders.csv, key: order no}
      客户: {rows: [{姓名: 王芳, 城市: 上海市}, {姓名: 李雷, 城市: 北京市}], read_only: true}
      log: log.csv
` + more,
		"orders.csv": "\ufeffOrders in March\r\n\r\nOrder No;Total;Status\r\nA-008;30.00;paid\r\nA-009;007;Paid\r\n",
		"log.csv":    "line\n" + strings.Repeat("x\n", 41),
	}
}

func TestTools(t *testing.T) {
	attempt := bench.Start(t, shop(`
checks:
  - changes: {in: shop.orders, added: [{id: A-010, Total: 12.5}], updated: [{id: A-008, Status: refunded}], removed: [{id: A-009}]}
  - unchanged: {except: [shop.orders]}
`))
	for _, c := range []struct{ verb, arguments, want string }{
		{"find", `{"table":"Orders","where":{"status":"PAID"}}`, `"total":2`},
		{"find", `{"table":"orders","where":{"total":30}}`, `{"total":1,"rows":[{"Order No":"A-008","Status":"paid","Total":"30.00"}]}`},
		{"find", `{"table":"orders","where":{"total":7}}`, `{"total":0,"rows":[]}`},
		{"find", `{"table":"客户","words":"上海 王"}`, `{"total":1,"rows":[{"id":"1","城市":"上海市","姓名":"王芳"}]}`},
		{"find", `{"table":"log","page":2}`, `{"id":"40","line":"x"}],"next_page":3}`},
		{"find", `{"table":"log","page":3}`, `{"total":41,"rows":[{"id":"41","line":"x"}]}`},
		{"find", `{"table":"nope"}`, "use one of log, orders, 客户"},
		{"find", `{"table":"log","where":{"a":1}}`, `no column "a"`},
		{"update", `{"table":"客户","id":"1","set":{"城市":"x"}}`, "read-only"},
		{"update", `{"table":"orders","id":"A-1","set":{"Status":"x"}}`, "no row whose Order No"},
		{"update", `{"table":"orders","id":"A-008","set":{"Order No":"B"}}`, "cannot be changed"},
		{"update", `{"table":"orders","id":"A-008","set":{"Status":[]}}`, "not a list"},
		{"update", `{"table":"orders","id":"a-008","set":{"status":"refunded"}}`, `"Status":"refunded"`},
		{"delete", `{"table":"orders","id":"A-009"}`, `"deleted"`},
		{"add", `{"table":"orders","row":{"Order No":"A-008"}}`, "already"},
		{"add", `{"table":"orders","row":{}}`, "no cell"},
		{"add", `{"table":"orders","row":{"Total":12.50}}`, `{"Order No":"A-010","Status":"","Total":"12.50"}`},
	} {
		if got := attempt.Try("shop_"+c.verb, c.arguments).Output; !strings.Contains(got, c.want) {
			t.Errorf("%s %s: got %s, want %s", c.verb, c.arguments, got, c.want)
		}
	}
	if result := attempt.Finish(); result.Outcome != trial.Passed {
		t.Error(result.Reason)
	}
	if got := attempt.Again().Call("shop_find", `{"table":"orders","words":"paid"}`); !strings.Contains(got, `"total":2`) {
		t.Errorf("another trial starts with %s", got)
	}
}

func TestWritingIsBounded(t *testing.T) {
	attempt := bench.Start(t, shop("limits: {steps: 400}\nchecks: [{answer: x}]"))
	for i := range 300 {
		if result := attempt.Try("shop_add", fmt.Sprintf(`{"table":"log","row":{"line":"%016000d"}}`, i)); result.Failed {
			if !strings.Contains(result.Output, "4 MiB") {
				t.Error(result.Output)
			}
			return
		}
	}
	t.Error("nothing was refused")
}

func TestChangeUpserts(t *testing.T) {
	attempt := bench.Start(t, shop(`
faults: [{after_step: 1, change: {shop: {tables: {orders: [{Order No: A-008, Status: lost}, {Order No: B-1, Status: lost}]}}}}]
checks: [{answer: x}]
`))
	for _, want := range []string{`"total":0`, `"total":2,"rows":[{"Order No":"A-008","Status":"lost","Total":"30.00"}`} {
		if got := attempt.Call("shop_find", `{"table":"orders","words":"lost"}`); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestMistakes(t *testing.T) {
	got := bench.Mistakes(t, servicetest.Files{
		"task.yaml": head + "checks: [{answer: x}]\nservices:\n  tables:\n    tables:\n      a: a.csv\n      b: {file: a.csv, key: sku}\n      c.d: gone.csv\n",
		"a.csv":     "id,n\n1,x\n1,y\n,z\n",
	})
	for _, want := range []string{`3: an earlier row has the id "1"`, "4: id is empty", `b has no column "sku"`, `could not name a table "c.d"`, "gone.csv does not exist"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}
