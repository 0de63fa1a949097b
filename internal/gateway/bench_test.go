package gateway_test

import (
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/trialbox/trialbox/internal/model/modeltest"
	"github.com/trialbox/trialbox/internal/task"
	"github.com/trialbox/trialbox/internal/trajectory"
)

// longConversation returns a streamed request of 100 KB, whose last message is new for each n.
func longConversation(n int) request {
	tool := `{"type":"function","function":{"name":"t","description":"` + strings.Repeat("Does a thing. ", 50) + `","parameters":{"type":"object"}}}`
	turn := `{"role":"assistant","tool_calls":[{"id":"c","type":"function","function":{"name":"t","arguments":"{\"path\":\"a.go\"}"}}]},` +
		`{"role":"tool","tool_call_id":"c","content":"` + strings.Repeat(`\tif err := step(ctx, \"name\"); err != nil {\n`, 29) + `"},`
	return request{chatPath, fmt.Sprintf(`{"model":"m","stream":true,"tools":[%s],"messages":[{"role":"system","content":%q},%s{"role":"user","content":"%d"}]}`,
		strings.Repeat(tool+",", 19)+tool, strings.Repeat("Take care. ", 800), strings.Repeat(turn, 50), n)}
}

// BenchmarkAddedLatency sends each request directly and through the gateway, in turn, and compares the medians.
func BenchmarkAddedLatency(b *testing.B) {
	defer runtime.KeepAlive(make([]byte, 16<<20)) // as trialbox run does
	reply := inTurn(modeltest.Reply{Text: "Done.", Usage: &trajectory.Usage{Fresh: 25_000, Output: 2}})
	s := newStage(b, setting{limits: task.Limits{Steps: 1 << 30}}, withBody(hello("chat", true).body, reply))
	urls, times := []string{s.providerURL, s.url}, [2][]time.Duration{}
	for n := 0; b.Loop(); n++ {
		req := longConversation(n)
		for i := range urls {
			s.url = urls[i]
			start := time.Now()
			s.send(req).want(b, 200, "[DONE]")
			times[i] = append(times[i], time.Since(start))
		}
	}
	median := func(d []time.Duration) float64 { slices.Sort(d); return d[len(d)/2].Seconds() * 1e3 }
	b.ReportMetric(float64(len(longConversation(0).body))/1e3, "KB")
	b.ReportMetric(median(times[0]), "direct-ms")
	b.ReportMetric(median(times[1])-median(times[0]), "added-ms")
}

// BenchmarkConcurrentStreams has 500 streams of 100 events open at once: none goes on until all have begun.
func BenchmarkConcurrentStreams(b *testing.B) {
	const streams, events = 500, 100
	for b.Loop() {
		var begun, clients sync.WaitGroup
		begun.Add(streams)
		s := newStage(b, setting{limits: task.Limits{Steps: streams}}, withBody("", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			saying(200, chunk(`{}`))(w, r)
			begun.Done()
			begun.Wait()
			for range events {
				flush(w, chunk(`{"content":"word "}`))
			}
			flush(w, stopChunk+usageChunk+done)
		})))
		req := longConversation(0)
		for range streams {
			clients.Go(func() {
				got := s.send(req)
				if got.want(b, 200, done); got.status != http.StatusOK {
					begun.Done()
				}
				wantSame(b, "events", strings.Count(got.body, "word"), events)
			})
		}
		clients.Wait()
		result, _ := s.end()
		wantSame(b, "tokens", result.Spend.Usage.Total(), streams*10)
	}
}
