package expr

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

var durationUnits = func() map[string]time.Duration {
	units := map[string]time.Duration{}
	for unit, words := range map[time.Duration]string{
		time.Nanosecond:  "ns",
		time.Microsecond: "us µs μs",
		time.Millisecond: "ms",
		time.Second:      "s sec secs second seconds",
		time.Minute:      "m min mins minute minutes",
		time.Hour:        "h hr hrs hour hours",
		day:              "d dy dys day days",
		7 * day:          "w wk wks week weeks",
	} {
		for word := range strings.FieldsSeq(words) {
			units[word] = unit
		}
	}
	return units
}()

var durationTerm = regexp.MustCompile(`^([0-9]+\.?[0-9]*|\.[0-9]+) *(\pL+)[ ,]*`)

// ParseDuration reads Go's durations, and also days, weeks and words, in any
// letter case: 90m, 1.5h, "1h 30m", "2 weeks, 3 days". None is negative.
func ParseDuration(s string) (time.Duration, error) {
	rest := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(s)), "+")
	if rest == "0" {
		return 0, nil
	}
	var total time.Duration
	for {
		term := durationTerm.FindStringSubmatch(rest)
		if term == nil || durationUnits[term[2]] == 0 {
			return 0, fmt.Errorf("%.64q is not a duration: give each number a unit, as in 90m, 1h 30m or 2 weeks 3 days", s)
		}
		number, _ := strconv.ParseFloat(term[1], 64) // out of range is +Inf
		length := math.Round(number * float64(durationUnits[term[2]]))
		if length >= float64(math.MaxInt64-total) {
			return 0, fmt.Errorf("%.64q is too long a duration: the limit is 292 years", s)
		}
		total += time.Duration(length)
		if rest = rest[len(term[0]):]; rest == "" {
			return total, nil
		}
	}
}
