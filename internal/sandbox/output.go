package sandbox

import (
	"fmt"
	"unicode/utf8"
)

// An Output takes any amount of bytes, and keeps the first and the last, at most Limit in all.
type Output struct {
	Limit int

	head, tail []byte
	total      int64
}

// Write never fails, so that a command is drained however much it prints.
func (o *Output) Write(p []byte) (int, error) {
	n := len(p)
	o.total += int64(n)
	room := min(o.Limit/2-len(o.head), n)
	o.head, p = append(o.head, p[:room]...), p[room:]

	keep := o.Limit - o.Limit/2
	o.tail = append(o.tail, p[max(len(p)-keep, 0):]...)
	if len(o.tail) > 2*keep {
		o.tail = append(o.tail[:0], o.tail[len(o.tail)-keep:]...)
	}
	return n, nil
}

// Total is the number of bytes written.
func (o *Output) Total() int64 { return o.total }

// Truncated reports whether bytes were dropped.
func (o *Output) Truncated() bool { return o.total > int64(o.Limit) }

// String returns the bytes kept, which may not be text. A gap is marked with its size, and splits no character.
func (o *Output) String() string {
	if !o.Truncated() {
		return string(o.head) + string(o.tail)
	}
	head, tail := o.head, o.tail[len(o.tail)-(o.Limit-o.Limit/2):]
	for start := len(head) - 1; start >= max(len(head)-utf8.UTFMax, 0); start-- {
		if utf8.RuneStart(head[start]) {
			if !utf8.FullRune(head[start:]) {
				head = head[:start]
			}
			break
		}
	}
	for i := 1; i < utf8.UTFMax && len(tail) > 0 && !utf8.RuneStart(tail[0]); i++ {
		tail = tail[1:]
	}
	cut := o.total - int64(len(head)+len(tail))
	return fmt.Sprintf("%s\n[%d of %d bytes cut here]\n%s", head, cut, o.total, tail)
}
