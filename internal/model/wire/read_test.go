package wire

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestOversizedRepliesAreRefused(t *testing.T) {
	huge := "data: " + strings.Repeat("x", maxValue) + "\n\n"
	if _, err := Whole(strings.NewReader(huge)); !errors.Is(err, ErrTooLarge) {
		t.Errorf("a whole reply: got %v", err)
	}
	if err := readFirst(strings.NewReader(huge)); !errors.Is(err, ErrTooLarge) {
		t.Errorf("an event: got %v", err)
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	const depth = 20_000
	if _, err := Parse(`{"a":` + strings.Repeat("[", depth) + strings.Repeat("]", depth) + "}"); err == nil {
		t.Error("got no error")
	}
}

func readFirst(r io.Reader) error {
	for _, err := range Events(r) {
		return err
	}
	return nil
}

// BenchmarkLongEvent shows that the rate does not fall as an event grows, however small the reads.
func BenchmarkLongEvent(b *testing.B) {
	for _, size := range []int{100_000, 1_000_000} {
		event := "data: " + strings.Repeat("x", size) + "\n\n"
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			b.SetBytes(int64(size))
			for b.Loop() {
				if err := readFirst(iotest.OneByteReader(strings.NewReader(event))); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
