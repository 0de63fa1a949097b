package report

import (
	"bytes"
	"io"
	"iter"
	"runtime"

	"github.com/trialbox/trialbox/internal/store"
)

// writeInBatches encodes trials on several cores, and writes them in order.
// encode is told whether its batch is the first.
func writeInBatches(w io.Writer, trials []store.Trial, encode func(out *bytes.Buffer, batch []store.Trial, first bool) error) error {
	type job struct {
		out  bytes.Buffer
		done chan error
	}
	var queue []*job
	var firstErr error
	writeOldest := func() {
		oldest := queue[0]
		if err := <-oldest.done; firstErr == nil {
			if firstErr = err; err == nil {
				_, firstErr = oldest.out.WriteTo(w)
			}
		}
		queue = queue[1:]
	}
	for start, batch := range batches(trials) {
		if len(queue) > min(runtime.GOMAXPROCS(0), 4) {
			writeOldest()
		}
		if firstErr != nil {
			break
		}
		next := &job{done: make(chan error, 1)}
		go func() { next.done <- encode(&next.out, batch, start == 0) }()
		queue = append(queue, next)
	}
	for len(queue) > 0 {
		writeOldest()
	}
	return firstErr
}

// batches yields runs of trials, with where each starts. Unread answers may be long, so a batch has few of them.
func batches(trials []store.Trial) iter.Seq2[int, []store.Trial] {
	const mostTrials, mostUnread = 256, 8
	return func(yield func(int, []store.Trial) bool) {
		start, unread := 0, 0
		for i := range trials {
			if trials[i].AnswerUnread {
				unread++
			}
			if end := i + 1; end-start == mostTrials || unread == mostUnread || end == len(trials) {
				if !yield(start, trials[start:end]) {
					return
				}
				start, unread = end, 0
			}
		}
	}
}
