package program_test

import (
	"os"
	"slices"
	"testing"

	"github.com/trialbox/trialbox/internal/service/inject"
	"github.com/trialbox/trialbox/internal/trajectory"
	"github.com/trialbox/trialbox/internal/trial"
)

func TestCommandsAsTools(t *testing.T) {
	files := taskWith(`date: 2026-03-10 09:30
time_zone: Asia/Shanghai
limits: {command_time: 1s}
faults:
  - {after_step: 1, change: {shop: "echo '{\"sku\": \"late\"}' >>orders"}}
services:
  shop:
    kind: program
    folder: shop
    setup: touch orders
    env: {GREETING: 你好}
    state: echo "{\"orders\":[$(paste -sd, orders)]}"
    tools:
      - name: order
        description: Orders.
        parameters: {type: object, properties: {sku: {type: string}}, required: [sku]}
        command: bin/order
      - {name: info, description: Tells., command: 'echo $GREETING $TRIALBOX_NOW $TZ; wc -l <orders; echo noise >&2'}
      - {name: refuse, description: Fails., command: 'echo out of stock >&2; exit 2'}
      - {name: hang, description: Hangs., command: sleep 60}
`, `state.shop.orders.map(o, o.sku) == ["$(echo no)", "late", "B"]`)
	files["shop/bin/order"] = "#!/bin/sh\r\ntee -a orders\r\n"
	tr := bench().Start(t, files)
	wantText(t, tr.Call("shop_order", `{"sku":"$(echo no)"}`), `{"sku":"$(echo no)"}`)
	tr.Call("shop_order", `{"sku":"B"}`)
	wantFailure(t, tr.Try("shop_order", `{}`), "sku")
	wantFailure(t, tr.Try("shop_refuse", `{}`), "out of stock", "exit status 2")
	wantFailure(t, tr.Try("shop_hang", `{}`), "timed out after 1s")
	tr.Bash("test ! -e /service")
	wantOutcome(t, tr, trial.Passed)

	if got, want := tr.Again().Call("shop_info", "{}"), "你好 2026-03-10T09:30:00+08:00 Asia/Shanghai\n0\n"; got != want {
		t.Errorf("the next trial got %q, want %q", got, want)
	}
}

func TestPorts(t *testing.T) {
	files := taskWith(`faults: [{on: GET a.example/host, fail: 1}]
services:
  a: {kind: program, folder: bin, command: "./server 127.0.0.1:80", ports: 80, host: a.example}
  b: {kind: program, folder: bin, command: "./server 127.0.0.1:81", ports: [{port: 81, tcp: true}], setup: ": </dev/tcp/$A_HOST/$A_PORT"}
`, "true")
	files["bin/server"] = goServer(t)
	tr := bench().Start(t, files)
	get := func(address, path string) string {
		return tr.Bash(`exec 3<>/dev/tcp/` + address + `; printf 'GET ` + path + ` HTTP/1.0\r\nHost: mine\r\n\r\n' >&3; cat <&3`)
	}
	wantText(t, tr.Bash("echo $A_URL $B_HOST"), "http://a.example:80 b.example")
	wantText(t, get("$B_HOST/$B_PORT", "/host"), "200 OK", "mine")
	wantText(t, get("a.example/80", "/host"), "503")
	wantText(t, get("a.example/80", "/host"), "200 OK", "mine")
	wantText(t, get("a.example/80", "/die"), "502")
	wantText(t, get("a.example/80", "/host"), "502", "a.example is not answering")
	wantOutcome(t, tr, trial.Passed)
}

func TestPythonServer(t *testing.T) {
	if os.Getenv("TRIALBOX_TEST_PYTHON") == "" {
		t.Skip("TRIALBOX_TEST_PYTHON is not set, so there may be no Python")
	}
	files := taskWith("services:\n  wiki: {kind: program, folder: wiki, command: python3 -m http.server -b 127.0.0.1, ports: [8000]}\n", "true")
	files["wiki/page.txt"] = "你好"
	tr := bench().Start(t, files)
	wantText(t, tr.Bash(`python3 -c 'import os, urllib.request as r; print(r.urlopen(os.environ["WIKI_URL"] + "/page.txt").read().decode())'`), "你好")
}

func TestFailingToStartIsAFault(t *testing.T) {
	for service, wants := range map[string][]string{
		`{kind: program, command: "echo no database >&2; exit 4", ports: 80}`:             {"exit status 4", "no database"},
		`{kind: program, command: "echo waiting; sleep 60", ports: 80}`:                   {"nothing listened at 127.0.0.1:80 within 1s", "waiting"},
		`{kind: program, setup: "echo bad seed; false", command: sleep 60, ports: 80}`:    {"its setup failed", "bad seed"},
		`{kind: program, tools: {name: a, description: A., command: ls}, state: echo hi}`: {"one JSON object"},
		`{kind: mcp, command: no-such-server}`:                                            {"exit status 127", "no-such-server: command not found"},
		`{kind: mcp, command: "echo hello; sleep 60"}`:                                    {"did not answer within 1s", "hello"},
	} {
		t.Run(wants[0], func(t *testing.T) {
			t.Parallel()
			tr := bench().Start(t, taskWith("environment: {image: none}\nlimits: {command_time: 1s}\nservices:\n  s: "+service, "true"))
			result := wantOutcome(t, tr, trial.Errored)
			if wantText(t, result.Reason, wants...); result.Fault != trajectory.SandboxFault {
				t.Errorf("the fault is %q", result.Fault)
			}
		})
	}
}

func TestMistakes(t *testing.T) {
	for service, want := range map[string]string{
		`{kind: program}`:                                          "add tools, or a command and its ports",
		`{kind: program, ports: 80}`:                               "add command",
		`{kind: program, command: x, ports: [80, 80]}`:             "listed twice",
		`{kind: program, command: x, ports: 70000}`:                "is not a port",
		`{kind: program, command: x, ports: 80, host: "a:80"}`:     "cannot be its host name",
		`{kind: mcp, command: x, folder: gone}`:                    "does not exist",
		`{kind: mcp, command: x, env: {"A=B": c}}`:                 "cannot be a variable's name",
		`{kind: mcp, command: x, path: /rpc}`:                      "add its port",
		`{kind: mcp, command: x, state: {tool: a, resource: b}}`:   "several sources",
		`{kind: mcp, command: x, state: {tool: a}, tools: [b, a]}`: "hidden from the agent",

		`{kind: program, tools: {name: a b, description: A., command: x}}`:                          "cannot be a tool's name",
		`{kind: program, tools: {name: a, description: A., command: x, parameters: {sku: string}}}`: "not the schema of an object",
	} {
		wantText(t, bench().Mistakes(t, taskWith("services:\n  s: "+service, "true")), "task.yaml:6:", want)
	}
}

func TestAChangeThatTheAgentBrokeEarnsNoOtherTry(t *testing.T) {
	tr := bench().Start(t, taskWith(`environment: {image: none}
faults: [{after_step: 1, change: {stock: cat page}}]
services:
  stock: {kind: program, setup: touch page, tools: {name: clear, description: Clears., command: rm page}}
`, "false"))
	tr.Call("stock_clear", "{}")
	tr.Try("stock_clear", "{}")
	wantOutcome(t, tr, trial.Failed)
	if !slices.ContainsFunc(tr.Evidence().Events, inject.IsFailedChange) {
		t.Error("the failed change was not recorded")
	}
}
