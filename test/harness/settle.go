package harness

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"brood.dev/brood/test/internal/process"
	"brood.dev/brood/test/proxy"
)

// sentinel begins the names of the Parents that Settle makes and deletes.
const sentinel = "harness-sentinel-"

// Writes returns the writes that Brood has tried since it was first started,
// or since [proxy.Proxy.Forget]. Events, Leases, access reviews and the
// harness's own Parents are left out.
func (b *Brood) Writes() []proxy.Request {
	return b.Proxy.Requests(func(r proxy.Request) bool {
		return proxy.Writes(r) && !strings.HasPrefix(r.Name, sentinel) &&
			r.Resource != "events" && r.Resource != "leases" && r.Group != "authorization.k8s.io"
	})
}

// Settle waits until Brood has nothing left to do, and fails if it never stops writing.
//
// In each round a new Parent must get its status, which shows that Brood has
// read all earlier changes to Parents, its own writes included; then its queues,
// that of ParentKinds too, must be empty. A round with no other write ends the
// wait. Watches of different kinds are not ordered, so first wait for the effect
// that a child's change should have, if it has one.
func (b *Brood) Settle() {
	b.e.t.Helper()
	b.e.Eventually(func() error {
		before := len(b.Writes())
		parent := b.e.Create(Parent(fmt.Sprint(sentinel, serial.Add(1))))
		b.e.WaitPhase(parent.GetName(), "Pending")
		b.e.Delete(parent.Ref())
		b.e.Until("Brood's queue is empty", func() bool { return b.Metric("brood_queue_depth") == 0 })
		if writes := b.Writes(); len(writes) > before {
			return fmt.Errorf("writes go on, lately %s", writes[len(writes)-1])
		}
		return nil
	})
}

// ExpectNoWrites fails the test if Brood writes anything because of act. It settles before and after.
func (b *Brood) ExpectNoWrites(act func()) {
	b.e.t.Helper()
	b.Settle()
	before := len(b.Writes())
	act()
	b.Settle()
	if extra := b.Writes()[before:]; len(extra) > 0 {
		b.e.t.Fatalf("want no writes, got %d, first %s: %s", len(extra), extra[0], extra[0].Body)
	}
}

// Metric returns the sum of a metric's series that have all the labels, each
// written as in `phase="Ready"`. It fails the test if no series has that name.
func (b *Brood) Metric(name string, labels ...string) float64 {
	b.e.t.Helper()
	page, err := process.Fetch(b.e.ctx(), http.MethodGet, b.MetricsURL+"/metrics", nil)
	b.e.Must(err)
	sum, found := 0.0, false
	for line := range strings.SplitSeq(string(page), "\n") {
		if !strings.HasPrefix(line, name+" ") && !strings.HasPrefix(line, name+"{") {
			continue
		}
		found = true
		if slices.ContainsFunc(labels, func(label string) bool { return !strings.Contains(line, label) }) {
			continue
		}
		value, err := strconv.ParseFloat(line[strings.LastIndexByte(line, ' ')+1:], 64)
		b.e.Must(err)
		sum += value
	}
	if !found {
		b.e.t.Fatalf("Brood has no metric %s", name)
	}
	return sum
}
