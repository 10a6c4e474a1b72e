package cronoperation

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

type schedule struct{ cron.Schedule }

func parseSchedule(text string, now time.Time) (schedule, error) {
	zoned := strings.TrimSpace(text)
	if !strings.HasPrefix(zoned, "TZ=") && !strings.HasPrefix(zoned, "CRON_TZ=") {
		zoned = "CRON_TZ=UTC " + zoned
	}
	// The parser panics on a zone with no space after it.
	parsed, err := cron.ParseStandard(zoned + " ")
	if err == nil && parsed.Next(now).IsZero() {
		err = errors.New("that day never comes")
	}
	if err != nil {
		return schedule{}, fmt.Errorf(`spec.schedule %q: %w; write one such as "30 2 * * *" or "@every 1h"`, text, err)
	}
	return schedule{parsed}, nil
}

// around returns the latest time that is after since and not after now, which is zero if there is none, and the
// first time that is after both. It is quick however many times were missed.
func (s schedule) around(since, now time.Time) (latest, next time.Time) {
	next = s.Next(since)
	if next.IsZero() || next.After(now) {
		return time.Time{}, next
	}
	if every, ok := s.Schedule.(cron.ConstantDelaySchedule); ok {
		latest = next.Add(now.Sub(next).Truncate(every.Delay))
		return latest, latest.Add(every.Delay)
	}
	latest = next
	for window := time.Minute; window > 0 && window < now.Sub(next); window *= 2 {
		if recent := s.Next(now.Add(-window)); !recent.IsZero() && !recent.After(now) {
			latest = recent
			break
		}
	}
	for next = s.Next(latest); !next.IsZero() && !next.After(now); next = s.Next(next) {
		latest = next
	}
	return latest, next
}
