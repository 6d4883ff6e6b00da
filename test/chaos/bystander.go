package chaos

import (
	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
)

// AddBystander makes a Failed family of two kinds that nothing will touch. The
// function that it returns fails the test if that family was ever shown as
// anything but Failed, or Unknown after a long fault. Statuses that are right in
// the end do not show that.
func (r *Rig) AddBystander() (check func()) {
	const name = "bystander"
	r.Create(harness.Pod(name, name).After(node.Fail), harness.ConfigMap(name, name))
	r.Leader().Settle()
	r.Create(harness.Parent(name))
	r.WaitProgress(name, "Failed", "1/2")
	version := r.Get("parent/" + name).GetResourceVersion()
	return func() {
		r.t.Helper()
		r.WaitProgress(name, "Failed", "1/2")
		now := r.Get("parent/" + name).GetResourceVersion()
		if now == version {
			return
		}
		version = now
		phases := map[string]bool{}
		r.Until("an Event explains the write to the bystander", func() bool {
			for _, event := range r.List("events", "") {
				if event.Field("involvedObject.name") == name {
					phases[event.Field("reason")] = true
				}
			}
			return len(phases) > 1
		})
		if len(phases) != 2 || !phases["Unknown"] {
			r.t.Errorf("during a fault, the bystander had the phases %v", phases)
		}
	}
}
