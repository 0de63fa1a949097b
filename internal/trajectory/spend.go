package trajectory

// Usage counts tokens. Its first five fields do not overlap.
type Usage struct {
	Fresh          int64 `json:"fresh,omitempty"` // input that no cache was involved in
	CacheRead      int64 `json:"cache_read,omitempty"`
	CacheWrite     int64 `json:"cache_write,omitempty"`      // kept for minutes
	CacheWriteLong int64 `json:"cache_write_long,omitempty"` // kept for an hour
	Output         int64 `json:"output,omitempty"`

	Reasoning int64 `json:"reasoning,omitempty"` // a part of Output
}

// Input is the whole prompt, cached or not.
func (u Usage) Input() int64 { return u.Fresh + u.CacheRead + u.CacheWrite + u.CacheWriteLong }

// Total is input and output together.
func (u Usage) Total() int64 { return u.Input() + u.Output }

// Plus returns the sum of two counts.
func (u Usage) Plus(v Usage) Usage {
	return Usage{
		Fresh:          u.Fresh + v.Fresh,
		CacheRead:      u.CacheRead + v.CacheRead,
		CacheWrite:     u.CacheWrite + v.CacheWrite,
		CacheWriteLong: u.CacheWriteLong + v.CacheWriteLong,
		Output:         u.Output + v.Output,
		Reasoning:      u.Reasoning + v.Reasoning,
	}
}

// Spend is what some model calls used and cost. Unknown is never zero: Usage and USD
// hold what is known, and are only lower bounds unless [Spend.UsageKnown] and [Spend.CostKnown].
// The zero value is a known nothing.
type Spend struct {
	Calls int     `json:"calls,omitempty"`
	Usage Usage   `json:"usage,omitzero"`
	USD   float64 `json:"usd,omitempty"`

	Unmetered int `json:"unmetered,omitempty"` // tries that may have been billed, and gave no usage
	Unpriced  int `json:"unpriced,omitempty"`  // tries with usage, on a model with no price
	Unseen    int `json:"unseen,omitempty"`    // trials whose agent may have called a model out of sight
}

// UsageKnown reports whether Usage is complete.
func (s Spend) UsageKnown() bool { return s.Unmetered == 0 && s.Unseen == 0 }

// CostKnown reports whether USD is complete.
func (s Spend) CostKnown() bool { return s.UsageKnown() && s.Unpriced == 0 }

// Plus returns the sum of two spends.
func (s Spend) Plus(t Spend) Spend {
	return Spend{
		Calls:     s.Calls + t.Calls,
		Usage:     s.Usage.Plus(t.Usage),
		USD:       s.USD + t.USD,
		Unmetered: s.Unmetered + t.Unmetered,
		Unpriced:  s.Unpriced + t.Unpriced,
		Unseen:    s.Unseen + t.Unseen,
	}
}
