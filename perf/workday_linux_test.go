package perf

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

const threeServices = `
  services:
    mail: {address: me@x.example, messages: [{from: ana@x.example, subject: Hello, body: Hello.}]}
    calendar: {address: me@x.example, events: [{title: Standup, start: 2026-01-05 09:00, end: 2026-01-05 09:15, recurrence: FREQ=DAILY}]}
    shop: {kind: api, openapi: shop.yaml}`

// BenchmarkServices times trials that do nothing, one at a time, with mail, a calendar and an API and without.
// So the difference has their start, their ports, both readings of their state and their end.
func BenchmarkServices(b *testing.B) {
	const trials = 100
	binary := build(b)
	document, err := os.ReadFile("../internal/service/api/testdata/shop.yaml")
	if err != nil {
		b.Fatal(err)
	}
	idle := func(image, services string) time.Duration {
		cmd := exec.Command(binary, "run", ".", "--agent", "nop", "--attempts", fmt.Sprint(trials), "--parallel", "1", "--json")
		cmd.Dir = b.TempDir()
		suite := "tasks:\n- id: idle\n  instruction: Wait.\n  checks: [answer: done]\n  environment: {image: " + image + "}" + services
		for name, content := range map[string][]byte{"suite.yaml": []byte(suite), "shop.yaml": document} {
			if err := os.WriteFile(filepath.Join(cmd.Dir, name), content, 0o666); err != nil {
				b.Fatal(err)
			}
		}
		took, _ := timed(b, cmd)
		return took
	}
	for b.Loop() {
		for _, image := range []string{"none", "host"} {
			var added []float64
			for range 5 {
				added = append(added, (idle(image, threeServices)-idle(image, "")).Seconds()*1000/trials)
			}
			atMost(b, median(added), 10, "ms-added-on-"+image)
		}
	}
}

func BenchmarkWorkday(b *testing.B) {
	binary := build(b)
	for b.Loop() {
		cmd := exec.Command(binary, "run", "workday", "--agent", "oracle", "--json")
		cmd.Dir = b.TempDir()
		took, out := timed(b, cmd)
		if passed := gjson.GetBytes(out, "agents.0.passed").Int(); passed != 48 {
			b.Fatalf("%d trials passed: %s", passed, strings.Join(strings.Fields(gjson.GetBytes(out, `trials.#(outcome!="passed")#.reason`).Raw), " "))
		}
		atMost(b, took.Seconds(), 90, "s")
	}
}
