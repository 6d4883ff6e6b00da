package faults_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

func TestReplayHasWhatWasSelectedAndWhatExplains(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.StartNode(nil)
	journal := filepath.Join(t.TempDir(), "journal")
	b := e.StartBrood("--journal=" + journal)
	waiting := e.Create(harness.Parent("shop").With(`spec: {selector: {matchLabels: {release: shop}}}`), harness.Parent("top"),
		harness.Deployment("web", "nobody").ChildOf("top").Behave(string(node.PullError)),
		harness.Pod("waiting", "nobody").Label("release", "shop").Behave(string(node.Hold)))
	e.Create(harness.NewObject("v1", "Event", "mount").With(`{type: Warning, reason: FailedMount, lastTimestamp: %q, involvedObject: {namespace: %s, uid: %s}}`,
		time.Now().UTC().Format(time.RFC3339), e.Namespace, waiting.GetUID()))
	e.WaitStatus("shop", func(s harness.Status) bool { return strings.Contains(s.Message, "FailedMount") })
	e.WaitPhase("top", "Degraded")
	waitSame(e, journal)

	// A replay rebuilds, and does not repeat a status for want of the sources.
	b.Proxy.Hold(proxy.StatusWrites)
	e.Delete("event/mount")
	e.Until("the replay is ahead of the server", func() bool {
		replayed, err := replay(e, journal)
		return err == nil && strings.Contains(replayed["Parent/shop"], "Unscheduled")
	})
}
