package faults_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"brood.dev/brood/test/chaos"
	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/internal/process"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

func TestReadyOnlyOnceSyncedAndAliveThroughout(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	b := e.NewBrood("--child-kinds=Pod")
	held := b.Proxy.Hold(proxy.Resource("parents"))
	b.Launch()
	e.Until("Brood asks for Parents", func() bool { return held.Hits() > 0 })
	if !b.Probe("/healthz") || b.Probe("/readyz") {
		t.Error("want a process that is alive and not ready")
	}
	held.Lift()
	b.WaitReady()
}

func TestMetricsTellWhatHappened(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	b := e.StartBrood("--child-kinds=Pod")
	series := func() (names []string) {
		for line := range strings.Lines(fetch(t, b.MetricsURL+"/metrics")) {
			if strings.HasPrefix(line, "brood_") {
				names = append(names, strings.Fields(line)[0])
			}
		}
		return names
	}
	atStart := series()

	b.Proxy.Fail(proxy.First(1, proxy.And(proxy.StatusWrites, proxy.Name("good"))), http.StatusInternalServerError)
	b.Proxy.Fail(proxy.First(1, proxy.And(proxy.StatusWrites, proxy.Name("bad"))), http.StatusConflict)
	e.Create(harness.Parent("good"), harness.Pod("a", "good").After(node.Succeed), harness.Pod("b", "good"))
	e.Create(harness.Parent("bad"), harness.Pod("c", "bad").After(node.Fail))
	e.Delete("pod/b")
	e.WaitProgress("good", "Succeeded", "1/1")
	e.WaitPhase("bad", "Failed")
	for _, want := range []struct {
		name, label string
		value       float64
	}{
		{"brood_parents", `phase="Succeeded"`, 1}, {"brood_parents", `phase="Failed"`, 1}, {"brood_parents", `phase="Pending"`, 0},
		{"brood_index_rows", `table="children"`, 2}, {"brood_index_rows", `table="objects"`, 2},
		{"brood_watch_events_total", `type="added"`, 5}, {"brood_watch_events_total", `type="deleted"`, 1},
		{"brood_status_writes_total", `result="failed"`, 1}, {"brood_status_writes_total", `result="conflict"`, 1},
		{"brood_queue_depth", "", 0}, {"brood_leader", "", 1},
	} {
		e.Until(want.name+" "+want.label+" is right", func() bool { return b.Metric(want.name, want.label) == want.value })
	}
	e.Patch("parent/good", `metadata: {annotations: {note: changes no status}}`)
	e.Until("a write is skipped", func() bool { return b.Metric("brood_status_writes_total", `result="skipped"`) > 0 })
	sent := len(b.Proxy.Requests(func(r proxy.Request) bool { return proxy.StatusWrites(r) && r.Code == http.StatusOK }))
	if got, timed := b.Metric("brood_status_writes_total", `result="sent"`), b.Metric("brood_event_to_write_seconds_count"); got != float64(sent) || timed < 2 || timed > got {
		t.Errorf("%d writes were sent, of which %.0f are counted and %.0f timed", sent, got, timed)
	}
	if now := series(); strings.Join(now, " ") != strings.Join(atStart, " ") {
		t.Errorf("the series were %v, and have become %v", atStart, now)
	}
}

func TestProfilesAreServedOnlyIfAskedFor(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	address, err := process.FreeAddress()
	e.Must(err)
	b := e.StartBrood("--child-kinds=Pod", "--pprof-bind-address="+address.String())
	if profile := fetch(t, "http://"+address.String()+"/debug/pprof/goroutine?debug=1"); !strings.Contains(profile, "brood.dev/brood") {
		t.Errorf("the profile is %.200q", profile)
	}
	for _, url := range []string{b.MetricsURL, b.HealthURL} {
		if process.Answers(url+"/debug/pprof/")(t.Context()) == nil {
			t.Errorf("%s serves profiles", url)
		}
	}
}

func TestTroubleIsLoggedOnceAsJSON(t *testing.T) {
	t.Parallel()
	r := chaos.NewRig(t, harness.New(t), chaos.Options{Args: []string{"--log-format=json", "--child-kinds=Pod"}})
	b := r.Broods[0]
	rule := b.Proxy.Fail(proxy.Resource("pods"), http.StatusForbidden)
	b.Proxy.Cut(proxy.Resource("pods")).Lift()
	r.Until("Brood has tried again and again", func() bool { return rule.Hits() >= 8 })
	var entry struct{ Level, Msg, Kind, Err string }
	if err := json.Unmarshal([]byte(b.Log()), &entry); err != nil || entry.Level != "ERROR" || entry.Kind != "Pod" || !strings.Contains(entry.Err, "grant") {
		t.Errorf("want one error that names the kind and the fix, got (%v):\n%s", err, b.Log())
	}
}

func TestRefusedEventsAreLoggedOnce(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	b := e.StartBrood("--child-kinds=Pod")
	rule := b.Proxy.Fail(proxy.Resource("events"), http.StatusForbidden)
	e.Create(harness.Parent("a"), harness.Parent("b"), harness.Parent("c"))
	e.Until("three Events are refused", func() bool { return rule.Hits() >= 3 })
	if log := b.Log(); strings.Count(log, "\n") != 1 || !strings.Contains(log, "Cannot record Events") {
		t.Errorf("the log is:\n%s", log)
	}
}

func fetch(t *testing.T, url string) string {
	t.Helper()
	page, err := process.Fetch(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}
