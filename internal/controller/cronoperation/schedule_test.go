package cronoperation

import (
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

var noon = time.Date(2030, 6, 15, 12, 0, 0, 0, time.UTC)

func TestSchedulesAreUTCUnlessTheyNameAZone(t *testing.T) {
	elsewhere := noon.In(time.FixedZone("", 5*3600))
	for text, want := range map[string]time.Duration{"0 13 * * *": time.Hour, " @daily ": 12 * time.Hour, "CRON_TZ=Asia/Tokyo 0 23 * * *": 2 * time.Hour} {
		parsed, err := parseSchedule(text, noon)
		if err != nil {
			t.Fatal(err)
		}
		if got := parsed.Next(elsewhere).Sub(noon); got != want {
			t.Errorf("%q is next due in %s, want %s", text, got, want)
		}
	}
}

func TestBadSchedulesAreNamed(t *testing.T) {
	for _, text := range []string{"", "* * *", "61 * * * *", "0 0 30 2 *", "TZ=UTC", "CRON_TZ=Nowhere * * * * *", "@often"} {
		if _, err := parseSchedule(text, noon); err == nil || !strings.HasPrefix(err.Error(), "spec.schedule") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestAroundAgreesWithWalkingEveryTime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SampledFrom([]string{"* * * * *", "*/7 3-5 * * *", "0 0 * * 1", "@every 47s", "@every 5h", "@monthly"}).Draw(t, "schedule")
		parsed, err := parseSchedule(text, noon)
		if err != nil {
			t.Fatal(err)
		}
		now := noon.Add(time.Duration(rapid.Int64Range(-3600, 10*86400).Draw(t, "seconds")) * time.Second)
		var want time.Time
		wantNext := parsed.Next(noon)
		for ; !wantNext.After(now); wantNext = parsed.Next(wantNext) {
			want = wantNext
		}
		if latest, next := parsed.around(noon, now); !latest.Equal(want) || !next.Equal(wantNext) {
			t.Fatalf("got %s and %s, want %s and %s", latest, next, want, wantNext)
		}
	})
}

func FuzzParseSchedule(f *testing.F) {
	f.Add("CRON_TZ=UTC */5 1-3 * JAN MON")
	f.Add("@every 1m")
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := parseSchedule(text, noon)
		if err != nil {
			return
		}
		if latest, _ := parsed.around(noon.AddDate(-20, 0, 0), noon); latest.After(noon) {
			t.Errorf("%s is still to come", latest)
		}
	})
}
