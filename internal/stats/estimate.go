// Package stats estimates how well an agent does. Its functions are pure.
//
// The task is the unit of sampling: more attempts at the same tasks never count as more tasks.
// Every interval is two-sided at 95%.
package stats

import "encoding/json"

// An Estimate is a number with its uncertainty. The zero value is undefined.
type Estimate struct {
	Value     float64
	Low, High float64
	N         int      // the tasks that it rests on
	Warnings  []string // why it is undefined, or what it leaves out
}

// Defined reports whether Value, Low and High mean anything.
func (e Estimate) Defined() bool { return e.N > 0 }

// MarshalJSON writes null for the numbers of an undefined estimate.
func (e Estimate) MarshalJSON() ([]byte, error) {
	doc := struct {
		Value    *float64 `json:"value"`
		Low      *float64 `json:"low"`
		High     *float64 `json:"high"`
		N        int      `json:"n"`
		Warnings []string `json:"warnings,omitempty"`
	}{N: e.N, Warnings: e.Warnings}
	if e.Defined() {
		doc.Value, doc.Low, doc.High = &e.Value, &e.Low, &e.High
	}
	return json.Marshal(doc)
}
