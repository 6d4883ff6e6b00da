package status_test

import (
	"net/url"
	"strings"
	"testing"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/proxy"
)

// An aggregated server may ignore the request for a streamed list. It then sends
// every object as for any watch, and no bookmark after the last.
func TestKindWhoseStreamedListNeverEndsIsListedInstead(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		busy           bool
		timeoutSeconds string
	}{
		"it falls silent":           {timeoutSeconds: "600"},
		"its objects keep changing": {timeoutSeconds: "600", busy: true},
		"it is closed":              {timeoutSeconds: "2"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := harness.New(t)
			e.Create(harness.Parent("web"), harness.ConfigMap("a", "web"))
			b := e.NewBrood("--child-kinds=ConfigMap")
			b.Proxy.Rewrite(proxy.And(proxy.StreamedLists, proxy.Resource("configmaps")), func(query url.Values) {
				query.Del("sendInitialEvents")
				query.Del("resourceVersionMatch")
				query.Del("allowWatchBookmarks")
				query.Set("timeoutSeconds", c.timeoutSeconds)
			})
			b.Launch()
			changes := 0
			e.Until("the child is counted", func() bool {
				if changes++; c.busy {
					e.Patch("configmap/a", `data: {n: "%d"}`, changes)
				}
				return e.Get("parent/web").Field("status.phase") == "Ready"
			})
			e.Create(harness.ConfigMap("b", "web"))
			e.WaitProgress("web", "Ready", "2/2")

			if log := b.Log(); c.timeoutSeconds != "2" && !strings.Contains(log, "does not end a streamed list") {
				t.Errorf("the log does not tell of it:\n%s", log)
			}
		})
	}
}
