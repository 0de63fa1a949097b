package api_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"github.com/trialbox/trialbox/internal/service"
	"github.com/trialbox/trialbox/internal/service/api"
	"github.com/trialbox/trialbox/internal/service/servicetest"
)

const shopTask = `instruction: Order.
date: 2026-03-10 09:30
environment: {image: none}
checks: [{expect: "true"}]
services:
  shop:
    kind: api
    openapi: shop.yaml
    private: [ledger]
    data:
      products: products.csv
      customers: [{name: Ada}, {name: Bo}]
      orders: [{id: PO-0009, customer_id: 1, sku: B2, quantity: 1, status: pending}]
    accounts: {sam: {role: clerk}, kim: {role: manager, token: secret}}
    roles: {clerk: ["GET *", createOrder, "*Product", "DELETE *", export], manager: "*"}
    account: sam
    rules:
      createOrder:
        refuse:
          - {if: "data.products.exists(p, p.sku == row.sku && p.stock < row.quantity)", message: "= 'too few of ' + row.sku"}
        set:
          total: = data.products.filter(p, p.sku == row.sku).map(p, p.price * row.quantity).sum()
          status: "= row.total > 100 ? 'pending' : 'approved'"
        effects:
          - {update: products, where: it.sku == row.sku, set: {stock: = it.stock - row.quantity}}
          - {add: ledger, set: {order: = row.id, customer: = row.customer_id}}
      approveOrder:
        refuse: {if: row.status != 'pending', status: 422, message: not pending}
        set: {status: approved, approved: = caller.name + ' ' + string(now)}
        effects: {remove: ledger, where: it.order == row.id}
`

func bench() servicetest.Bench { return servicetest.Bench{Services: service.Kinds{"api": api.Kind()}} }

// shop returns the task's files, with each old text in them replaced by the new one after it.
func shop(tb testing.TB, edits ...string) servicetest.Files {
	tb.Helper()
	document, err := os.ReadFile("testdata/shop.yaml")
	if err != nil {
		tb.Fatal(err)
	}
	edit := strings.NewReplacer(edits...).Replace
	return servicetest.Files{
		"task.yaml": edit(shopTask), "shop.yaml": edit(string(document)),
		"products.csv": edit("\ufeffSKU,Name,Price,Stock,Tags\r\nA1,Blue Mug,19.99,10,\"home, sale\"\r\nB2,办公椅,120,2,office\r\n007,Pen,2,5,office\r\n"),
	}
}

// A call's output must have want in it.
type call struct{ tool, arguments, want string }

func play(t *testing.T, trial *servicetest.Trial, calls []call) {
	t.Helper()
	for _, c := range calls {
		if got := trial.Try(c.tool, c.arguments).Output; !strings.Contains(got, c.want) {
			t.Errorf("%s %s\n got %s\nwant %s", c.tool, c.arguments, got, c.want)
		}
	}
}

func wantState(t *testing.T, trial *servicetest.Trial, want map[string]string) {
	t.Helper()
	trial.Finish()
	got := map[string]string{}
	for path := range want {
		got[path] = gjson.GetBytes(trial.Evidence().States.Final, path).Raw
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestCollections(t *testing.T) {
	trial := bench().Start(t, shop(t))
	play(t, trial, []call{
		{"shop_listProducts", `{"q": "椅"}`, `{"has_more":false,"items":[{"name":"办公椅","price":120,"sku":"B2","stock":2,"tags":["office"]}],"total":1}`},
		{"shop_listProducts", `{"q": "mug BLUE"}`, `"total":1`},
		{"shop_listProducts", `{"tags": ["office"], "max_price": 20}`, `"items":[{"name":"Pen","price":2,"sku":"007","stock":5,"tags":["office"]}]`},
		{"shop_listProducts", `{"limit": 1, "page": 2}`, "\"sku\":\"B2\",\"stock\":2,\"tags\":[\"office\"]}],\"total\":3}\nThese are 2 to 2 of 3."},
		{"shop_listProducts", `{"limit": -1, "page": 9223372036854775807}`, `"items":[]`},
		{"shop_listCustomerOrders", `{"id": "1"}`, `"id":"PO-0009"`},
		{"shop_listCustomerOrders", `{"id": "2"}`, `[]`},
		{"shop_listCustomerOrders", `{"id": "3"}`, `404 Not Found: there is nothing in customers whose id is "3"`},
		{"shop_updateProduct", `{"sku": "A1", "body": {"price": 5, "stock": 99}}`, `{"name":"Blue Mug","price":5,"sku":"A1","stock":10,`},
		{"shop_replaceProduct", `{"sku": "A1", "body": {"name": "Cup", "sku": "Z"}}`, `{"name":"Cup","sku":"A1","stock":10}`},
		{"shop_updateProduct", `{"sku": "A1", "body": {"price": 0}}`, `exclusiveMinimum`},
		{"shop_delete_products_sku", `{"sku": "B2"}`, `204 No Content`},
		{"shop_getProduct", `{"sku": "B2"}`, `404`},
		{"shop_health", `{}`, `{"ok":true}`},
		{"shop_export", `{}`, `501 Not Implemented`},
		{"shop_approveOrder", `{"id": "PO-0009"}`, `403 Forbidden: sam has the role clerk`},
	})
	wantState(t, trial, map[string]string{
		"shop.products.#.id":                       `["A1","007"]`,
		"shop.activity.#(status==403)#.operation":  `["approveOrder"]`,
		"shop.activity.#(example==true).operation": `"health"`,
	})
	play(t, trial.Again(), []call{{"shop_getProduct", `{"sku": "A1"}`, "Blue Mug"}, {"shop_getProduct", `{"sku": "B2"}`, "办公椅"}})
}

func TestRules(t *testing.T) {
	trial := bench().Start(t, shop(t, "account: sam", "account: kim"))
	play(t, trial, []call{
		{"shop_createOrder", `{"sku": "B2", "quantity": 3}`, `409 Conflict: too few of B2`},
		{"shop_createOrder", `{"sku": "B2", "quantity": 1}`, `500 Internal Server Error: a rule of this API failed, and nothing changed: row.customer_id`},
		{"shop_createOrder", `{"sku": "A1", "quantity": 3, "customer_id": 2}`, `"id":"PO-0010","quantity":3,"shipping":"post","sku":"A1","status":"approved","total":59.97}`},
		{"shop_createOrder", `{"sku": "B2", "quantity": 2, "customer_id": 2}`, `"status":"pending","total":240}`},
		{"shop_createOrder", `{"sku": "A1", "quantity": 1, "status": "approved"}`, `'status' not allowed`},
		{"shop_approveOrder", `{"id": "PO-0010"}`, `422 Unprocessable Entity: not pending`},
		{"shop_approveOrder", `{"id": "PO-0011"}`, `"approved":"kim 2026-03-10T09:30:06Z"`},
	})
	wantState(t, trial, map[string]string{"shop.products.#.stock": `[7,0,5]`, "shop.ledger": `[{"customer":2,"id":1,"order":"PO-0010"}]`})
}

func TestChange(t *testing.T) {
	trial := bench().Start(t, shop(t, "services:", `faults: [{after_step: 1, change: {shop: {data: {products: [{sku: A1, stock: 0}, {sku: C3}]}, remove: {products: [B2]}}}}]
services:`))
	play(t, trial, []call{{"shop_getProduct", `{"sku": "A1"}`, `"stock":10`}, {"shop_getProduct", `{"sku": "A1"}`, `"price":19.99,"sku":"A1","stock":0`}})
	wantState(t, trial, map[string]string{"shop.products.#.id": `["A1","007","C3"]`})
}

// fetch is a shell function that prints a response's status and body, and needs only bash.
const fetch = `fetch() { # METHOD URL HEADER BODY
  local rest=${2#http://}
  exec 3<>/dev/tcp/${rest%%/*}/80
  printf '%s /%s HTTP/1.0\r\n%s\r\nContent-Length: %d\r\n\r\n%s' "$1" "${rest#*/}" "${3:-X: y}" "${#4}" "$4" >&3
  sed -n '1s/^[^ ]* \([0-9]*\).*/\1/p;$p' <&3 | tr '\n' ' '
}; `

func overHTTP(request, want string) call {
	arguments, _ := json.Marshal(map[string]string{"command": fetch + "fetch " + request})
	return call{"bash", string(arguments), want}
}

func TestHTTP(t *testing.T) {
	trial := bench().Start(t, shop(t, "image: none", "image: host"))
	const bearer = ` "Authorization: Bearer $SHOP_TOKEN" `
	play(t, trial, []call{
		overHTTP(`GET $SHOP_URL/products`, `401 {"error":"the token is missing or wrong`),
		overHTTP(`GET $SHOP_URL/products "X-Key: wrong"`, `401`),
		overHTTP(`GET $SHOP_URL/health`, `200 {"ok":true}`),
		overHTTP(`GET http://shop.example/openapi.json`, `"servers":[{"url":"http://shop.example/v1"}]`),
		overHTTP(`GET "$SHOP_URL/products?tags=sale&tags=x"`+bearer, `"total":1`),
		overHTTP(`GET $SHOP_URL/products?limit=x`+bearer, `400 {"error":"the request is wrong: at '/limit': got string, want integer"`),
		overHTTP(`GET http://shop.example/products`+bearer, `404`),
		overHTTP(`PUT $SHOP_URL/orders`+bearer, `405 {"error":"this path takes POST"`),
		overHTTP(`POST $SHOP_URL/orders`+bearer+`'{"sku":'`, `400 {"error":"the body is not JSON`),
		overHTTP(`POST $SHOP_URL/orders`+bearer+`'{"sku":"A1"}'`, `missing property 'quantity'`),
		overHTTP(`POST $SHOP_URL/orders`+bearer+`'{"sku":"B2","quantity":1,"customer_id":1,"approved":"me"}'`, `201 {"customer_id":1,"id":"PO-0010"`),
		overHTTP(`POST $SHOP_URL/orders $'X-Key: secret\r\nContent-Type: application/x-www-form-urlencoded' 'sku=007&quantity=2&customer_id=1'`, `"total":4`),
		overHTTP(`POST $SHOP_URL/orders/PO-0010/approve`+bearer, `403`),
		overHTTP(`POST $SHOP_URL/orders/PO-0010/approve "Authorization: Basic $(printf kim:secret | base64)"`, `200 {"approved":"kim`),
		{"shop_getOrder", `{"id": "PO-0010"}`, `"status":"approved"`},
	})
}

func TestAFaultOnAToolHitsItsEndpoint(t *testing.T) {
	trial := bench().Start(t, shop(t, "image: none", "image: host", "services:", "faults: [{on: shop_health, fail: 1}]\nservices:"))
	play(t, trial, []call{overHTTP(`GET $SHOP_URL/health`, "503"), overHTTP(`GET $SHOP_URL/health`, "200")})
}

func TestAHugeRequestIsRefused(t *testing.T) {
	play(t, bench().Start(t, shop(t)), []call{{"shop_createOrder", `{"quantity": 1, "sku": "` + strings.Repeat("x", 1<<20) + `"}`, "413"}})
}

func TestMistakes(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"openapi: 3.1.0", `swagger: "2.0"`, "shop.yaml:1: this is Swagger 2; convert"},
		{"#/components/schemas/Order", "other.yaml#/Order", "shop.yaml:35: "},
		{"#/components/schemas/Order", "#/components/schemas/Odrer", "shop.yaml:35: "},
		{"  /export:", "  /export: [", "shop.yaml:4"},
		{"type: integer, minimum: 1", "type: int", "shop.yaml:30: the request of POST /orders is not a JSON Schema"},
		{"120,2", "dear,2", "products.csv: row 3: this row of products does not fit the document: at '/price'"},
		{"007,Pen", "A1,Pen", "two rows whose sku is A1"},
		{"quantity: 1, status", "quantty: 1, status", `task.yaml:13:16: orders has no field "quantty"; add it to the document, or write one of: quantity`},
		{"customers: [", "custmers: [", `no collection "custmers"`},
		{"      approveOrder:", "      aproveOrder:", `no operation on offer is "aproveOrder"; write METHOD /path, or one of: approveOrder`},
		{"row.status != 'pending'", "rwo.status", "task.yaml:28:22: undeclared reference to 'rwo'"},
		{"row.status != 'pending'", "size(row)", "not true or false"},
		{"data.products.exists", "data.product.exists", `no collection "product"`},
		{"set: {status: approved", "set: {id: approved", "cannot change"},
		{"{remove: ledger,", "{update: ledger,", "this is no effect"},
		{"status: 422", "status: 200", "not the status of a refusal"},
		{"    account: sam\n", "", "the agent's account is not chosen"},
		{"role: clerk", "role: clerc", `there is no role "clerc"`},
		{"kind: api", "kind: api\n    host: http://shop", "is not a host name"},
	} {
		if got := bench().Mistakes(t, shop(t, c.old, c.new)); !strings.Contains(got, c.want) {
			t.Errorf("with %s\n got %s\nwant %s", c.new, got, c.want)
		}
	}
}

func TestLoadingGivesTheSameData(t *testing.T) {
	if diff := cmp.Diff(bench().Start(t, shop(t)).Task.Services, bench().Start(t, shop(t)).Task.Services); diff != "" {
		t.Error(diff)
	}
}

func BenchmarkStart(b *testing.B) {
	trial := bench().Start(b, shop(b))
	for b.Loop() {
		trial.Again()
	}
}

func TestNestedValuesAreEvaluated(t *testing.T) {
	trial := bench().Start(t, shop(t, "    rules:\n", `    rules:
      export: {reply: {n: = size(data.products), more: [null, {who: = caller.name}, a=b], none: null}}
`, "customer: = row.customer_id", "customer: {ids: [= row.customer_id]}"))
	play(t, trial, []call{
		{"shop_export", `{}`, `{"more":[null,{"who":"sam"},"a=b"],"n":3,"none":null}`},
		{"shop_createOrder", `{"sku": "A1", "quantity": 1, "customer_id": 2}`, "PO-0010"},
	})
	wantState(t, trial, map[string]string{"shop.ledger.0.customer": `{"ids":[2]}`})
}

func TestAKeyIsAField(t *testing.T) {
	got := bench().Mistakes(t, shop(t, "    private:", "    keys: {products: label}\n    private:"))
	if !strings.Contains(got, `products has no field "label"`) {
		t.Errorf("got %q", got)
	}
}

func TestAnotherAccountsTokenCannotBeWorkedOut(t *testing.T) {
	trial := bench().Start(t, shop(t, ", token: secret", "", "image: none", "image: host"))
	sum := sha256.Sum256([]byte("shop kim"))
	for token, want := range map[string]string{fmt.Sprintf("tok_%x", sum[:8]): " 401 ", "": " 401 ", "$SHOP_TOKEN": " 200 "} {
		got := trial.Bash(`exec 3<>/dev/tcp/shop.example/80; printf "GET $SHOP_URL/products HTTP/1.0\r\nAuthorization: Bearer ` + token + `\r\n\r\n" >&3; head -1 <&3`)
		if !strings.Contains(got, want) {
			t.Errorf("the token %q got %q, want%s", token, got, want)
		}
	}
}
