package chaos

import (
	"net/http"
	"strings"
	"time"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/proxy"
)

// A Fault strikes, makes changes that Brood may miss, makes sure that it has
// been felt, and ends. [Rig.Recover] then checks the outcome.
type Fault struct {
	Name   string
	Inject func(*Rig)
}

// ConnectionFaults strike one rig, which has a single process.
var ConnectionFaults = []Fault{
	{"the connection silently hangs", hang},
	{"open watches fall silent for good", silenceWatches},
	{"the connection is cut", cut},
	{"a storm of 429", storm(http.StatusTooManyRequests)},
	{"a storm of 500", storm(http.StatusInternalServerError)},
	{"permissions are withdrawn and given back", withdrawRights},
}

// ServerFaults strike the whole control plane, and are given a rig with a single process.
var ServerFaults = []Fault{
	{"the API server restarts", restartAPIServer},
	{"etcd restarts", restartEtcd},
	{"history is compacted under a watch", compact},
}

// LeaderFaults strike a pair.
var LeaderFaults = []Fault{
	{"the leader is killed", killLeader},
	{"the leader is frozen past its Lease and thawed", freezeLeader},
	{"the leader is cut off", cutLeaderOff},
	{"the leader is terminated", terminateLeader},
}

// awaitBlind waits until Brood knows that it cannot read. That must not fail its
// probes, since a restart would fix nothing.
func (r *Rig) awaitBlind(b *harness.Brood) {
	r.Until("Brood reports unreadable kinds", func() bool { return b.Metric("brood_unreadable_kinds") > 0 })
	if !b.Probe("/healthz") || !b.Probe("/readyz") {
		r.t.Fatal("a probe fails during an outage")
	}
}

func cut(r *Rig) {
	b := r.Broods[0]
	defer b.Proxy.Cut(proxy.All).Lift()
	r.Change()
	r.awaitBlind(b)
}

func hang(r *Rig) {
	b := r.Broods[0]
	defer b.Proxy.Hang()()
	r.Change()
	r.awaitBlind(b)
}

// silenceWatches leaves the connection up, as a stuck load balancer does.
func silenceWatches(r *Rig) {
	now := time.Now()
	rule := r.Broods[0].Proxy.Stall(func(request proxy.Request) bool { return request.Verb == "watch" && request.Time.Before(now) })
	defer rule.Lift()
	r.Change()
	r.WaitRight()
}

func storm(code int) func(*Rig) {
	return func(r *Rig) {
		b := r.Broods[0]
		// First the writes fail, and then the watches, which must be opened anew to feel it.
		rule := b.Proxy.Fail(proxy.All, code)
		defer rule.Lift()
		failed := b.Metric("brood_status_writes_total", `result="failed"`)
		r.Change()
		r.Until("writes fail", func() bool { return b.Metric("brood_status_writes_total", `result="failed"`) >= failed+3 })
		b.Proxy.Cut(proxy.Verb("watch")).Lift()
		r.Change()
		r.awaitBlind(b)
	}
}

func withdrawRights(r *Rig) {
	b := r.Broods[0]
	logged := len(b.Log())
	told := func(fix string) {
		r.Until("the log says "+fix, func() bool { return strings.Contains(b.Log()[logged:], fix) })
	}
	r.unbind()
	defer r.bind()
	r.Change()
	told("grant patch on parents.brood.dev/status")
	// The server checks a watch only when it opens.
	b.Proxy.Cut(proxy.Verb("watch")).Lift()
	r.Change()
	told("grant list and watch on pods")
	r.awaitBlind(b)
}

func restartAPIServer(r *Rig) {
	r.Change()
	r.Plane.StopAPIServer()
	r.awaitBlind(r.Broods[0])
	r.Must(r.Plane.StartAPIServer(r.t.Context()))
	r.Change()
}

func restartEtcd(r *Rig) {
	r.Change()
	r.Must(r.Plane.RestartEtcd(r.t.Context()))
	r.Change()
}

// compact restarts the API server too, since its cache has a history of its own.
func compact(r *Rig) {
	b := r.Broods[0]
	rule := b.Proxy.Stall(proxy.Verb("watch"))
	r.Change()
	r.Must(r.Plane.Compact(r.t.Context()))
	r.Must(r.Plane.RestartAPIServer(r.t.Context()))
	b.Proxy.Forget()
	// The events that were held back are lost with their connections.
	b.Proxy.Cut(proxy.Verb("watch")).Lift()
	rule.Lift()
	r.Until("Brood lists Pods again", func() bool {
		return len(b.Proxy.Requests(proxy.And(proxy.Resource("pods"), func(request proxy.Request) bool {
			return request.Verb == "list" || proxy.StreamedLists(request)
		}))) > 0
	})
}

func killLeader(r *Rig) {
	leader := r.Leader()
	r.Change()
	leader.Kill()
	r.Change()
	r.WaitRight()
	leader.Start()
}

func terminateLeader(r *Rig) {
	leader := r.Leader()
	r.Change()
	if code := leader.Terminate(); code != 0 {
		r.t.Fatalf("SIGTERM gave the exit status %d", code)
	}
	r.Change()
	r.WaitRight()
	leader.Start()
}

func freezeLeader(r *Rig) {
	leader := r.Leader()
	r.WaitRight() // a write that is already on its way cannot be called back
	leader.Freeze()
	r.Change()
	r.WaitRight()
	// It wakes to a backlog of events, each of which asks for a write.
	leader.Proxy.Forget()
	leader.Thaw()
	r.wantLeaseLost(leader)
	if writes := leader.Writes(); len(writes) > 0 {
		r.t.Fatalf("the thawed leader sent %d writes, first %s", len(writes), writes[0])
	}
	leader.Start()
}

func cutLeaderOff(r *Rig) {
	leader := r.Leader()
	lift := leader.Proxy.Hang()
	r.Change()
	r.wantLeaseLost(leader)
	r.WaitRight()
	lift()
	leader.Start()
}
