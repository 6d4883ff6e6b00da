package declared

import (
	"strings"
	"testing"
	"time"

	"brood.dev/brood/test/harness"
)

func TestStepThatTimesOutKeepsWhatAnEventSaid(t *testing.T) {
	e, b := setUp(t)
	e.declare("p", `{name: a, job: {image: app}}`)
	a := e.Get("pod/" + e.podOf("a"))
	e.Create(harness.NewObject("v1", "Event", "mount").With(`{type: Warning, reason: FailedMount, message: no such ConfigMap, lastTimestamp: %q, involvedObject: {namespace: %s, uid: %s}}`,
		time.Now().UTC().Format(time.RFC3339), e.Namespace, a.GetUID()))
	e.WaitStatus("p", func(s harness.Status) bool { return strings.Contains(s.Message, "FailedMount: no such ConfigMap") })
	b.ExpectNoWrites(b.Restart)

	e.Patch(e.await("jobs", "").Ref(), "spec: {activeDeadlineSeconds: 1}")
	e.WaitGone(a.Ref())
	e.waitProblem("p", "Failed", "DeadlineExceeded", "FailedMount: no such ConfigMap")
}
