package stats

import (
	"math"
	"testing"
)

func TestFisher(t *testing.T) {
	for _, c := range []struct {
		slice, rest Share
		want        float64
	}{
		{Share{4, 6}, Share{2, 24}, 0.007217},
		{Share{3, 4}, Share{1, 4}, 17.0 / 70},
		{Share{4, 4}, Share{0, 4}, 1.0 / 70},
		{Share{0, 6}, Share{6, 24}, 1},
		{Share{6, 6}, Share{24, 24}, 1},
		{Share{5000, 5000}, Share{0, 5000}, 0},
	} {
		if got := Fisher(c.slice, c.rest); !(math.Abs(got-c.want) < 1e-6) {
			t.Errorf("Fisher(%v, %v) = %v, want %v", c.slice, c.rest, got, c.want)
		}
	}
}
