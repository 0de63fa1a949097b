package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/trialbox/trialbox/internal/model/wire"
	"github.com/trialbox/trialbox/internal/trajectory"
)

// usageOnly is a dialect on the paths that give no turn: it takes any reply, and finds the usage if there is any.
type usageOnly struct{ Dialect }

func (usageOnly) Read(body io.Reader, stream bool) (reading Reading, err error) {
	if stream {
		for data, err := range wire.Events(body) {
			if err != nil && !errors.Is(err, wire.ErrUnfinished) {
				return reading, err
			}
			readUsage(data, &reading)
		}
		return reading, nil
	}
	var text strings.Builder
	if _, err = io.Copy(&text, body); err == nil {
		readUsage(text.String(), &reading)
	}
	return reading, err
}

func readUsage(reply string, reading *Reading) {
	if !strings.HasPrefix(strings.TrimSpace(reply), "{") {
		return
	}
	for key, value := range wire.Fields(gjson.Parse(reply)) {
		switch {
		case key == "model":
			reading.ServedBy = value.Str
		case (key == "usage" || key == "usageMetadata") && wire.IsObject(value.Raw):
			reading.Meter = meterOf(value)
		}
	}
}

func meterOf(usage gjson.Result) Meter {
	count := func(paths ...string) (n int64) {
		for _, path := range paths {
			n = cmp.Or(n, wire.Tokens(usage.Get(path)))
		}
		return n
	}
	output := count("completion_tokens", "output_tokens")
	input := cmp.Or(count("prompt_tokens", "input_tokens", "promptTokenCount"), max(count("total_tokens")-output, 0))
	cached := min(input, count("prompt_tokens_details.cached_tokens", "input_tokens_details.cached_tokens"))
	return Meter{
		Usage: trajectory.Usage{Fresh: input - cached, CacheRead: cached, Output: output},
		Final: input+output > 0, Raw: json.RawMessage(usage.Raw),
	}
}
