package suite_test

import (
	"strings"
	"testing"

	"github.com/trialbox/trialbox/internal/suite"
	"github.com/trialbox/trialbox/internal/task"
)

func TestSelect(t *testing.T) {
	tasks := []task.Task{
		{Key: task.Key{Suite: "s", ID: "ab"}, Tags: map[string]string{"language": "en", "area": "data"}},
		{Key: task.Key{Suite: "s", ID: "ac"}, Tags: map[string]string{"language": "zh", "area": "code"}},
		{Key: task.Key{Suite: "t", ID: "b[1]"}},
	}
	for _, test := range []struct{ globs, tags, want string }{
		{"", "", "s/ab s/ac t/b[1]"},
		{"t/* ?c", "", "s/ac t/b[1]"},
		{"b[1]", "", "t/b[1]"},
		{"", "language=en language=zh", "s/ab s/ac"},
		{"a*", "language=en language=zh area=code", "s/ac"},
		{"a* x", "", `--task "x" matches no task; there are: ab, ac, b[1]`},
		{"[", "", `--task "[" is not a glob; use *, ? and [a-z], and close each bracket`},
		{"", "language", `--tag "language" has no value; write KEY=VALUE`},
		{"", "language=de", `--tag "language=de" matches no task; the values of language are: en, zh`},
		{"", "lang=en", `--tag "lang=en" matches no task; the tags are: area, language`},
		{"ab", "area=code", "no task matches all of ab, area=code at once; leave one out"},
	} {
		selected, err := suite.Select(tasks, strings.Fields(test.globs), strings.Fields(test.tags))
		got := keys(selected)
		if err != nil {
			got = err.Error()
		}
		if got != test.want {
			t.Errorf("%q %q:\n got %s\nwant %s", test.globs, test.tags, got, test.want)
		}
	}
}
