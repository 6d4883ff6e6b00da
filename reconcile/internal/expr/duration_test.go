package expr

import (
	"strings"
	"testing"
	"time"
)

func TestDurations(t *testing.T) {
	for s, want := range map[string]time.Duration{
		"0": 0, "90m": 90 * time.Minute, "1.5h": 90 * time.Minute, "1h30m": 90 * time.Minute, " 1H 30M ": 90 * time.Minute,
		"2 weeks 3 days": 17 * day, "1 Wk, 1 dy": 8 * day, ".5d": 12 * time.Hour, "1500ms": 1500 * time.Millisecond, "3µs": 3000,
	} {
		if got, err := ParseDuration(s); got != want || err != nil {
			t.Errorf("%q: got %v, %v", s, got, err)
		}
	}
	for _, s := range []string{"", "5", "1h30", "-5m", "1h -5m", "h", "1 month", "1e3s", "1..5h", "soon", "20000w", "15000w 15000w"} {
		if _, err := ParseDuration(s); err == nil || !strings.Contains(err.Error(), `"`+s+`"`) {
			t.Errorf("%q: got %v, want it refused by name", s, err)
		}
	}
}

func FuzzParseDuration(f *testing.F) {
	for _, seed := range []string{"1h30m", "+1.s", "-0", "2 weeks, 3 days", "9223372036854775807ns", "1μs"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		got, err := ParseDuration(s)
		if got < 0 {
			t.Fatalf("%q is negative", s)
		}
		if again, againErr := ParseDuration(got.String()); got < 10000*day && (againErr != nil || again != got) {
			t.Errorf("%q gives %v, which gives %v, %v", s, got, again, againErr)
		}
		if upper, upperErr := ParseDuration(strings.ToUpper(s)); err == nil && (upperErr != nil || upper != got) {
			t.Errorf("%q gives %v, but in upper case %v, %v", s, got, upper, upperErr)
		}
		// Go's own forms mean the same here, to within rounding.
		if want, goErr := time.ParseDuration(s); goErr == nil && s[0] != '-' && want < 10000*day {
			if err != nil || (got-want).Abs() > time.Microsecond {
				t.Errorf("%q: got %v, %v; want %v", s, got, err, want)
			}
		}
	})
}
