package calendar

import (
	"fmt"
	"strings"
	"time"

	"github.com/trialbox/trialbox/internal/service"
)

// A zone is written as its IANA name, and may be read from its Windows name too.
type zone struct{ *time.Location }

func parseZone(name string) (zone, error) {
	name = strings.TrimSpace(name)
	for _, known := range windowsZones() {
		if strings.EqualFold(name, known.windows) {
			name = known.iana
		}
	}
	location, err := service.Zone(name)
	return zone{location}, err
}

// or returns the named zone or, if there is no name, z.
func (z zone) or(name string) (zone, error) {
	if name == "" {
		return z, nil
	}
	return parseZone(name)
}

func (z zone) MarshalText() ([]byte, error) { return []byte(z.String()), nil }

func (z *zone) UnmarshalText(text []byte) (err error) {
	*z, err = parseZone(string(text))
	return err
}

func (z zone) offset(t time.Time) time.Duration {
	_, seconds := t.In(z.Location).Zone()
	return time.Duration(seconds) * time.Second
}

// wall returns what the zone's clocks show at an instant, as a time in UTC.
func (z zone) wall(t time.Time) time.Time { return t.UTC().Add(z.offset(t)) }

// instant undoes wall. As in RFC 5545, a time that is skipped or shown twice has the offset from before the change.
func (z zone) instant(wall time.Time) time.Time {
	before, after := wall.Add(-z.offset(wall.Add(-day))), wall.Add(-z.offset(wall.Add(day)))
	if !z.wall(before).Equal(wall) && z.wall(after).Equal(wall) {
		return after
	}
	return before
}

func (z zone) midnight(t time.Time) time.Time { return z.instant(z.wall(t).Truncate(day)) }

func (z zone) nextDay(t time.Time) time.Time { return z.instant(z.wall(t).Truncate(day).Add(day)) }

// parse reads a time as people write it, and returns it in UTC.
func (z zone) parse(text string) (t time.Time, wholeDay bool, err error) {
	if t, wholeDay, err = service.ParseTime(text, z.Location); err != nil {
		return t, false, err
	}
	if t.Year() < firstYear || t.Year() > lastYear {
		return t, false, fmt.Errorf("%q is not within the years %d to %d; check it", text, firstYear, lastYear)
	}
	if wall, _, _ := service.ParseTime(text, time.UTC); !wall.Equal(t) { // it has no offset of its own
		t = z.instant(wall)
	}
	return t.UTC().Truncate(time.Second), wholeDay, nil
}

// parseEnd is parse for the end of a range, where a day means all of it.
func (z zone) parseEnd(text string) (time.Time, error) {
	t, wholeDay, err := z.parse(text)
	if wholeDay {
		t = z.nextDay(t)
	}
	return t, err
}

// maxRange bounds the time that is looked through at once.
const maxRange = 732 * day

func (z zone) parseRange(fromText, toText string) (from, to time.Time, err error) {
	if from, _, err = z.parse(fromText); err != nil {
		return from, to, err
	}
	if to, err = z.parseEnd(toText); err == nil && (!to.After(from) || to.Sub(from) > maxRange) {
		err = fmt.Errorf("from %s to %s is not a range of up to two years; give an end that is after the start, and no further", fromText, toText)
	}
	return from, to, err
}

// show writes a time as the tools do, and as parse reads it.
func (z zone) show(t time.Time) string { return t.In(z.Location).Format(time.RFC3339) }
