package hook

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestRepliesAreRead(t *testing.T) {
	for body, want := range map[string]Reply{
		`{}`:                                 {},
		"\uFEFF{}\r\n":                       {},
		`{"Status": 1, "other": []}`:         {},
		`{"status": null}`:                   {},
		`{"status": {"n": 3, "x": 0.5}}`:     {Status: map[string]any{"n": int64(3), "x": 0.5}},
		`{"children": []}`:                   {Children: []map[string]any{}, HasChildren: true},
		`{"children": null}`:                 {HasChildren: true},
		`{"children": [null, {"n": 1}]}`:     {Children: []map[string]any{nil, {"n": int64(1)}}, HasChildren: true},
		`{"resyncAfterSeconds": 2.5}`:        {Resync: 2500 * time.Millisecond},
		`{"resyncAfterSeconds": 1e-12}`:      {Resync: soonestResync},
		`{"resyncAfterSeconds": 1e300}`:      {Resync: latestResync},
		`{"resyncAfterSeconds": -1}`:         {},
		`{"finalized": true, "status": { }}`: {Finalized: true, Status: map[string]any{}},
	} {
		got, err := parseReply([]byte(body), syncHook, false)
		if diff := cmp.Diff(&want, got); diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", body, err, diff)
		}
	}
}

func TestBadRepliesAreRefusedByField(t *testing.T) {
	for body, want := range map[string]string{
		``:                            "not a JSON object",
		`null`:                        "not a JSON object",
		`[]`:                          "not a JSON object",
		`{"children": [`:              "not a JSON object",
		`{} {}`:                       "not a JSON object",
		`{"status": {"x": NaN}}`:      "not a JSON object",
		`{"status": []}`:              "status must be an object",
		`{"children": {}}`:            "children must be a list of objects",
		`{"children": ["a"]}`:         "children must be a list of objects",
		`{"resyncAfterSeconds": "5"}`: "resyncAfterSeconds must be a number",
		`{"finalized": "true"}`:       "finalized must be true or false",
	} {
		if _, err := parseReply([]byte(body), syncHook, false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: got %v, want %q", body, err, want)
		}
	}
}

func TestReplyMayFillButNotPass16KiB(t *testing.T) {
	parse := func(bytes int) error {
		_, err := parseReply([]byte(`{"status": {"x": "`+strings.Repeat("x", bytes-len(`{"x":""}`))+`"}}`), syncHook, false)
		return err
	}
	if err := parse(16 << 10); err != nil {
		t.Errorf("just within: %v", err)
	}
	if err := parse(16<<10 + 1); err == nil || !strings.Contains(err.Error(), "16 KiB") {
		t.Errorf("just past: %v", err)
	}
}

func TestRetryAfterIsSecondsOrADateAndIsBounded(t *testing.T) {
	now := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	for header, want := range map[string]time.Duration{
		"": 0, "soon": 0, "-5": 0, "7": 7 * time.Second, "99999999999999999999": time.Hour,
		now.Add(time.Minute).Format(http.TimeFormat):  time.Minute,
		now.Add(-time.Minute).Format(http.TimeFormat): 0,
	} {
		if got := retryAfter(header, now); got != want {
			t.Errorf("%q: got %s, want %s", header, got, want)
		}
	}
}
