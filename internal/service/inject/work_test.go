package inject

import "testing"

func TestRecoveryIsOfTheSameWork(t *testing.T) {
	tool := func(arguments string) call { return call{tool: "refund"}.with(arguments) }
	post := func(path, body string) call { return call{tool: "refund", method: "POST", path: path, arguments: body} }
	for name, test := range map[string]struct {
		hit  []call
		then call
		want bool
	}{
		"reworded":          {[]call{tool(`{"order_id":7,"why":"late"}`)}, tool(`{"why":"lost","order_id":"7"}`), true},
		"another order":     {[]call{tool(`{"orderId":7}`)}, tool(`{"orderId":8}`), false},
		"an id by its form": {[]call{tool(`{"order":"PO-7"}`)}, tool(`{"order":"PO-8"}`), false},
		"a new attempt":     {[]call{tool(`{"id":7,"request_id":"a"}`)}, tool(`{"id":7,"request_id":"b"}`), true},
		"no ids":            {[]call{tool(`{"q":"mugs"}`)}, tool(`{"q":"cups"}`), true},
		"one of two":        {[]call{tool(`{"id":7}`), tool(`{"id":8}`)}, tool(`{"id":8}`), false},
		"hit twice":         {[]call{tool(`{"ids":[7,8]}`), tool(`{"ids":[7,8]}`)}, tool(`{"ids":[8, 7]}`), true},
		"another path":      {[]call{post("/orders/7", "")}, post("/orders/8", ""), false},
		"another form":      {[]call{tool(`{"id":7}`)}, post("/refunds", "id=8"), false},
		"then by a port":    {[]call{tool(`{"id":7}`)}, post("/refunds", `{"id":7}`), true},
	} {
		var f fault
		for _, c := range test.hit {
			f.owed = append(f.owed, f.workOf(c))
		}
		if got := f.settle(test.then); got != test.want {
			t.Errorf("%s: recovered is %t", name, got)
		}
	}
}
