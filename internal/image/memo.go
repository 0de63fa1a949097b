package image

import (
	"context"
	"sync"
)

// A memo does each piece of work once, and keeps its result or its error. The zero value is empty.
type memo struct {
	mu   sync.Mutex
	jobs map[any]*job
}

type job struct {
	waiters int
	cancel  context.CancelFunc
	done    chan struct{}

	image Image
	err   error
}

// do waits for the work with a key, and starts it if need be. The work goes on while anyone waits.
// When the last has given up it is stopped and forgotten.
func (m *memo) do(ctx context.Context, key any, work func(context.Context) (Image, error)) (Image, error) {
	j := m.join(ctx, key, work)
	select {
	case <-j.done:
		return j.image, j.err
	case <-ctx.Done():
		if m.leave(key, j) {
			j.cancel()
			<-j.done
		}
		return Image{}, context.Cause(ctx)
	}
}

func (m *memo) join(ctx context.Context, key any, work func(context.Context) (Image, error)) *job {
	m.mu.Lock()
	defer m.mu.Unlock()
	j := m.jobs[key]
	if j == nil {
		ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
		j = &job{cancel: cancel, done: make(chan struct{})}
		if m.jobs == nil {
			m.jobs = map[any]*job{}
		}
		m.jobs[key] = j
		go func() {
			defer cancel()
			j.image, j.err = work(ctx)
			close(j.done)
		}()
	}
	j.waiters++
	return j
}

// leave reports whether nobody wants the job. A waiter that got the result never leaves, so that is kept.
func (m *memo) leave(key any, j *job) (abandoned bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if j.waiters--; j.waiters > 0 {
		return false
	}
	delete(m.jobs, key)
	return true
}
