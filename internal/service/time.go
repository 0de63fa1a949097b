package service

import (
	"fmt"
	"strings"
	"time"
)

// Zone returns a time zone by its IANA name.
func Zone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	if err != nil || name == "" || name == "Local" {
		return nil, fmt.Errorf("%q is not a time zone; write one like Europe/Berlin, Asia/Shanghai or UTC", name)
	}
	return zone, nil
}

// ParseTime reads a day, with or without a time and an offset, in the spellings that cannot be misread.
// With no offset it is in zone.
func ParseTime(text string, zone *time.Location) (moment time.Time, wholeDay bool, err error) {
	days := []string{"2006-1-2", "2006/1/2", "2006.1.2", "2006年1月2日", "2 January 2006", "2 Jan 2006", "January 2, 2006", "Jan 2, 2006"}
	times := []string{"15:04", "15:04:05", "3:04PM", "3:04 PM", "3PM", "3 PM"}
	spelling := strings.ToUpper(strings.TrimSpace(text))
	for _, day := range days {
		if moment, err := time.ParseInLocation(day, spelling, zone); err == nil {
			return moment, true, nil
		}
		for _, between := range []string{" ", "T", ", "} {
			for _, clock := range times {
				for _, offset := range []string{"", "Z07:00", " Z07:00", "Z0700", " Z0700"} {
					if moment, err := time.ParseInLocation(day+between+clock+offset, spelling, zone); err == nil {
						return moment, false, nil
					}
				}
			}
		}
	}
	return time.Time{}, false, fmt.Errorf("%q is not a date that can be read in only one way; write it like 2026-03-10 or 2026-03-10 14:30", text)
}
