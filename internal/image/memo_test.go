package image

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"
)

func TestWorkOutlivesAWaiterAndItsFailureIsKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m memo
		starts, failure := 0, errors.New("failed")
		work := func(ctx context.Context) (Image, error) { //nolint:unparam // the memo's signature
			starts++
			select {
			case <-time.After(time.Minute):
				return Image{}, failure
			case <-ctx.Done():
				return Image{}, ctx.Err()
			}
		}
		wait := func(patience time.Duration, want error) {
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			if _, err := m.do(ctx, "key", work); !errors.Is(err, want) {
				t.Errorf("waiting %s gives %v, want %v", patience, err, want)
			}
		}
		wait(time.Second, context.DeadlineExceeded) // alone, so the work stops
		go wait(time.Second, context.DeadlineExceeded)
		synctest.Wait()
		wait(time.Hour, failure)
		wait(time.Second, failure)
		if starts != 2 {
			t.Errorf("the work started %d times, want 2", starts)
		}
	})
}

func TestPlainHTTPIsOnlyForLoopback(t *testing.T) {
	for mirror, allowed := range map[string]bool{"http://[::1]:5000/a": true, "mirror.example/a": true, "http://mirror.example": false} {
		if err := ValidMirror(mirror); (err == nil) != allowed {
			t.Errorf("%s gives %v", mirror, err)
		}
	}
	unconnected := secureTransport{http.NewFileTransport(http.Dir(t.TempDir()))}
	if _, err := unconnected.RoundTrip(httptest.NewRequest(http.MethodGet, "http://mirror.example/v2/", nil)); !errors.Is(err, errPlainHTTP) { //nolint:bodyclose // there is no response
		t.Errorf("a plain request gives %v", err)
	}
}
