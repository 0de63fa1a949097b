package model

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/trialbox/trialbox/internal/trajectory"
)

// A Price is in US dollars per million tokens. Zero is free, which is not the same as unknown.
type Price struct {
	Input          *float64 `json:"input" jsonschema:"US dollars per million tokens of input that no cache was involved in."`
	Output         *float64 `json:"output" jsonschema:"US dollars per million tokens of output, reasoning included."`
	CacheRead      *float64 `json:"cache_read,omitempty" jsonschema:"The same for input read from a cache. The default is the price of input."`
	CacheWrite     *float64 `json:"cache_write,omitempty" jsonschema:"The same for input written to a cache. The default is the price of input."`
	CacheWriteLong *float64 `json:"cache_write_long,omitempty" jsonschema:"The same for input cached for an hour. The default is the price of cache_write."`
}

func (p Price) validate() error {
	if p.Input == nil || p.Output == nil {
		return errors.New("needs both input and output; write 0 for what is free")
	}
	for _, rate := range []*float64{p.Input, p.Output, p.CacheRead, p.CacheWrite, p.CacheWriteLong} {
		if rate != nil && (*rate < 0 || math.IsNaN(*rate) || math.IsInf(*rate, 0)) {
			return errors.New("has an impossible price; write dollars per million tokens, from 0 up")
		}
	}
	return nil
}

func (p Price) cost(u trajectory.Usage) float64 {
	of := func(tokens int64, rates ...*float64) float64 { return float64(tokens) * *cmp.Or(rates...) }
	return (of(u.Fresh, p.Input) +
		of(u.CacheRead, p.CacheRead, p.Input) +
		of(u.CacheWrite, p.CacheWrite, p.Input) +
		of(u.CacheWriteLong, p.CacheWriteLong, p.CacheWrite, p.Input) +
		of(u.Output, p.Output)) / 1e6
}

// A tariff is all of a model's rates. The last that applies is charged, or else the first.
// An empty one means that the price is unknown.
type tariff []rate

// A rate is a price, with the conditions under which it applies.
type rate struct {
	Price
	Above int64    `json:"above"` // input tokens; a longer prompt pays this price on the whole call
	Since string   `json:"since"` // a date in UTC
	Hours []string `json:"hours"` // the start and end of a part of each day, in UTC
}

func (t tariff) cost(u trajectory.Usage, at time.Time) float64 {
	for _, r := range slices.Backward(t) {
		if r.applies(u.Input(), at.UTC()) {
			return r.cost(u)
		}
	}
	return t[0].cost(u)
}

func (r rate) applies(input int64, at time.Time) bool {
	if r.Above > 0 && input <= r.Above || at.Format(time.DateOnly) < r.Since {
		return false
	}
	if r.Hours == nil {
		return true
	}
	now, start, end := at.Format(time.TimeOnly), r.Hours[0], r.Hours[1]
	if end < start {
		return start <= now || now < end
	}
	return start <= now && now < end
}

// tariff returns the user's price for a model, or else the table's.
func (e *endpoint) tariff(model string) tariff {
	for _, name := range []string{model, "*"} {
		if price, ok := e.prices[name]; ok {
			return tariff{{Price: price}}
		}
	}
	if e.table == "" {
		return nil
	}
	return priceTable().find(e.table, model)
}
