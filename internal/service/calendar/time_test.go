package calendar

import (
	"testing"
	"time"
)

func TestSkippedAndRepeatedTimes(t *testing.T) {
	for _, c := range [][3]string{
		{"Europe/Berlin", "2026-03-29 02:30", "2026-03-29T03:30:00+02:00"},
		{"Europe/Berlin", "2026-10-25 02:30", "2026-10-25T02:30:00+02:00"},
		{"Europe/Berlin", "2026-10-25 02:30+01:00", "2026-10-25T02:30:00+01:00"},
		{"Eastern Standard Time", "2026-03-08 02:30", "2026-03-08T03:30:00-04:00"},
	} {
		z, _ := parseZone(c[0])
		got, _, _ := z.parse(c[1])
		same(t, z.show(got), c[2])
	}
}

func TestWindowsZonesExist(t *testing.T) {
	for _, names := range windowsZones() {
		if _, err := parseZone(names.windows); err != nil {
			t.Error(err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(work)
	f.Add("BEGIN:VCALENDAR\nBEGIN:VEVENT\nDTSTART:16000101\nRRULE:FREQ=YEARLY;BYDAY=-53MO,53SU;BYSETPOS=9\nEND:VEVENT\nEND:VCALENDAR")
	now := time.Date(2026, time.March, 1, 0, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, text string) {
		d := decoder{into: person{Address: "me@harbour.example", Zone: zone{time.UTC}}, year: now.Year(), refuse: func(int, string, ...any) {}}
		events := d.decode(string(unfold([]byte(text))))
		for _, e := range events {
			for _, o := range e.occurrences(now, now.Add(maxRange)) {
				if o.End.Before(o.Start) {
					t.Errorf("%v ends before it starts", o)
				}
			}
		}
	})
}
