package docker

import (
	"context"
	"sync"
)

// A memo makes each value once, however many wait for it. After a failure, the next caller tries again.
type memo[V any] struct{ turns, values sync.Map }

func (m *memo[V]) get(ctx context.Context, key string, produce func() (V, error)) (value V, err error) {
	entry, _ := m.turns.LoadOrStore(key, make(chan struct{}, 1))
	turn := entry.(chan struct{})
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
	case <-ctx.Done():
		return value, context.Cause(ctx)
	}
	if value, ok := m.known(key); ok {
		return value, nil
	}
	if value, err = produce(); err == nil {
		m.values.Store(key, value)
	}
	return value, err
}

func (m *memo[V]) known(key string) (V, bool) {
	entry, _ := m.values.Load(key)
	value, ok := entry.(V)
	return value, ok
}
