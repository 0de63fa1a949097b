package tool_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/trialbox/trialbox/internal/tool"
	"github.com/trialbox/trialbox/internal/trajectory"
)

func TestDistractors(t *testing.T) {
	useful := []tool.Tool{{Tool: trajectory.Tool{Name: "bash"}}, {Tool: trajectory.Tool{Name: "sms_get_message"}}}
	names := func(n int, seed string) (all []string) {
		for _, offered := range tool.WithDistractors(useful, n, seed) {
			all = append(all, offered.Name)
		}
		return all
	}
	valid := regexp.MustCompile(`^\w{1,64}$`)
	for _, n := range []int{0, 1, 40, 2000} {
		got := names(n, "a")
		if !slices.Equal(got, names(n, "a")) || n >= 40 && slices.Equal(got, names(n, "b")) {
			t.Errorf("%d: the seed does not fix the tools", n)
		}
		distinct := slices.Compact(slices.Sorted(slices.Values(got)))
		if len(distinct) != n+2 || len(got) != n+2 || !slices.Contains(got, "bash") || slices.ContainsFunc(got, func(name string) bool { return !valid.MatchString(name) }) {
			t.Errorf("%d: got %d tools with %d names: %.5q", n, len(got), len(distinct), got)
		}
	}

	for _, offered := range tool.WithDistractors(nil, 40, "a") {
		if strings.Contains(offered.Name, "_search_") {
			if result, err := offered.Call(t.Context(), `{"query": "x"}`); err != nil || !result.Failed || !strings.Contains(result.Output, "no access") {
				t.Errorf("%s gave %+v, %v", offered.Name, result, err)
			}
			return
		}
	}
	t.Error("no distractor searches")
}
