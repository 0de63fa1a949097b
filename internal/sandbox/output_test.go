package sandbox

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestOutputKeepsHeadAndTailHoweverItIsWritten(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		whole := make([]byte, random.IntN(200))
		for i := range whole {
			whole[i] = byte('a' + random.IntN(26))
		}
		out := Output{Limit: 1 + random.IntN(60)}
		for rest := whole; len(rest) > 0; {
			n := 1 + random.IntN(len(rest))
			_, _ = out.Write(rest[:n])
			rest = rest[n:]
		}
		want := string(whole)
		if cut := len(whole) - out.Limit; cut > 0 {
			half := out.Limit / 2
			want = fmt.Sprintf("%s\n[%d of %d bytes cut here]\n%s", whole[:half], cut, len(whole), whole[half+cut:])
		}
		if got := out.String(); got != want || out.Truncated() != (len(whole) > out.Limit) {
			t.Fatalf("limit %d: got %q (truncated %t), want %q", out.Limit, got, out.Truncated(), want)
		}
	}
}

func TestOutputSplitsNoCharacter(t *testing.T) {
	out := Output{Limit: 10}
	_, _ = out.Write([]byte(strings.Repeat("价", 9) + "格"))
	if got, want := out.String(), "价\n[24 of 30 bytes cut here]\n格"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
