package faults_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"brood.dev/brood/test/chaos"
	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/proxy"
)

func TestStandbyIsReadyAndWarmAndWritesNothing(t *testing.T) {
	t.Parallel()
	r := chaos.NewRig(t, harness.New(t), chaos.Options{Pair: true})
	leader, standby := r.Roles()
	pods := float64(len(r.List("pods", "")))
	r.Until("the standby has every child", func() bool { return standby.Metric("brood_index_rows", `table="children"`) == pods })
	if !standby.Probe("/readyz") || standby.Metric("brood_leader") != 0 {
		t.Error("the standby is not ready, or claims to lead")
	}
	if depth := standby.Metric("brood_queue_depth"); depth != 0 {
		t.Errorf("the standby has queued %.0f parents, which nothing will drain", depth)
	}
	for _, write := range standby.Proxy.Requests(proxy.Writes) {
		if write.Resource != "leases" {
			t.Errorf("the standby sent %s", write)
		}
	}

	// Being warm, it takes over with no list of children and no write.
	standby.Proxy.Forget()
	leader.Terminate()
	standby.Settle()
	if lists := standby.Proxy.Requests(proxy.And(proxy.StreamedLists, proxy.Resource("pods", "parents"), proxy.Group("", "brood.dev"))); len(lists)+len(standby.Writes()) > 0 {
		t.Errorf("taking over took the lists %v and the writes %v", lists, standby.Writes())
	}
}

// The tests of a hand-over run alone, since Brood gives it up after two seconds.
func TestSIGTERMHandsTheLeaseOverAfterTheLastWrite(t *testing.T) {
	r := chaos.NewRig(t, harness.New(t), chaos.Options{Pair: true})
	leader, standby := r.Roles()
	standby.Terminate()
	leader.Proxy.Delay(proxy.StatusWrites, 100*time.Millisecond)
	r.Change()
	leader.Terminate()

	if holder := r.Get("lease/brood").Field("spec.holderIdentity"); holder != "" {
		t.Errorf("the Lease is still held by %s", holder)
	}
	writes := leader.Proxy.Requests(proxy.Writes)
	if last := writes[len(writes)-1]; last.Resource != "leases" {
		t.Errorf("the last write was %s, want the Lease's", last)
	}
}

// A renewal that SIGTERM cancels may still arrive, between the read and the write of the release.
func TestLeaseIsHandedOverInSilenceDespiteAConflict(t *testing.T) {
	r := chaos.NewRig(t, harness.New(t), chaos.Options{Pair: true, Args: []string{"--child-kinds=Pod"}})
	leader, standby := r.Roles()
	standby.Terminate()
	holder := r.Get("lease/brood").Field("spec.holderIdentity")
	leader.Proxy.Fail(proxy.First(1, proxy.And(proxy.Resource("leases"), proxy.Verb("update"), func(request proxy.Request) bool {
		return !strings.Contains(string(request.Body), holder)
	})), http.StatusConflict)
	leader.Terminate()
	if holder := r.Get("lease/brood").Field("spec.holderIdentity"); holder != "" || leader.Log() != "" {
		t.Errorf("the Lease is held by %q, and the log is:\n%s", holder, leader.Log())
	}
}

func TestForbiddenLeaseIsLoggedOnce(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	b := e.NewBrood("--leader-elect", "--child-kinds=Pod")
	rule := b.Proxy.Fail(proxy.Resource("leases"), http.StatusForbidden)
	b.Start()
	e.Until("Brood has tried again and again", func() bool { return rule.Hits() >= 3 })
	if log := b.Log(); strings.Count(log, "\n") != 1 || !strings.Contains(log, "Cannot use the Lease") {
		t.Errorf("the log is:\n%s", log)
	}
}

func TestLeaderWhoseLeaseIsTakenExits(t *testing.T) {
	t.Parallel()
	r := chaos.NewRig(t, harness.New(t), chaos.Options{Pair: true})
	leader := r.Leader()
	r.Patch("lease/brood", `spec: {holderIdentity: someone-else}`)
	if code := leader.WaitExit(); code != 1 || !strings.Contains(leader.Log(), "lost the Lease") {
		t.Errorf("ended with status %d, saying %s", code, leader.Log())
	}
}

// A leader that cannot renew must exit. If it then could not start, it would
// still be in the kubelet's back-off minutes after the outage.
func TestProcessWithALeaseThatStartsInAnOutageWaitsForTheServer(t *testing.T) {
	t.Parallel()
	r := chaos.NewRig(t, harness.New(t), chaos.Options{Pair: true})
	_, b := r.Roles()
	b.Kill()
	outage := b.Proxy.Cut(proxy.All)
	b.Launch()
	r.Until("Brood says what it waits for", func() bool { return strings.Contains(b.Log(), "cannot reach the API server") })
	if !b.Probe("/healthz") || b.Probe("/readyz") {
		t.Fatal("want a process that is alive and not ready")
	}
	outage.Lift()
	b.WaitReady()
}

func TestTwoShardsEachServeTheirOwnNamespace(t *testing.T) {
	east := chaos.NewRig(t, harness.New(t), chaos.Options{Pair: true, Seed: 1})
	west := chaos.NewRig(t, east.NewNamespace(), chaos.Options{Pair: true, Seed: 2})

	// Both report on the same ParentKind, though only one has parents of it.
	kind := east.InstallKind("Shop")
	grantExtension(t, east.Env, kind, east.Namespace, west.Namespace)
	parentKind := east.Apply(`{apiVersion: brood.dev/v1alpha1, kind: ParentKind, metadata: {name: %s},
  spec: {parent: {apiVersion: %s/v1, kind: Shop}, label: shop, childKinds: [ConfigMap]}}`, east.Namespace, kind.Group)
	east.Create(kind.New("a"), harness.NewObject("v1", "ConfigMap", "a").Label("shop", "a"))
	east.WaitField(kind.Ref("a"), "status.brood.phase", "Ready")
	east.WaitField(parentKind.Ref(), "status.kinds", `["ConfigMap"]`)

	for _, shard := range []*chaos.Rig{east, west} {
		leader := shard.Leader()
		leader.Settle()
		for _, request := range leader.Proxy.Requests(proxy.All) {
			if !slices.Contains([]string{"", shard.Namespace}, request.Namespace) || request.Resource == "pods" && request.Namespace == "" {
				t.Errorf("the shard of %s sent %s", shard.Namespace, request)
			}
		}
	}

	for _, b := range east.Broods {
		b.Kill()
	}
	west.Change()
	west.WaitRight()
}

// grantExtension lets the accounts of the given namespaces write a kind's status.
func grantExtension(t *testing.T, e *harness.Env, kind harness.Kind, namespaces ...string) {
	t.Helper()
	var subjects []string
	for _, namespace := range namespaces {
		subjects = append(subjects, fmt.Sprintf("{kind: ServiceAccount, name: brood, namespace: %s}", namespace))
	}
	e.Apply(`
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: %[1]s}
rules: [{apiGroups: [%[1]s], resources: [%[2]s/status], verbs: [patch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: %[1]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[1]s}
subjects: [%[3]s]`, kind.Group, kind.Plural(), strings.Join(subjects, ", "))
}

func TestBroodThatCannotReadParentsIsNotReady(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	b := e.NewBrood()
	rule := b.Proxy.Fail(proxy.Resource("parents"), http.StatusForbidden)
	b.Launch()
	e.Until("it has been refused again and again", func() bool { return rule.Hits() > 16 })
	if b.Probe("/readyz") {
		t.Error("it is ready")
	}
	rule.Lift()
	b.WaitReady()
}

// BenchmarkHandOver measures from the signal until the standby has written a
// change that was made right after it.
func BenchmarkHandOver(b *testing.B) {
	for _, signal := range []struct {
		name string
		send func(*harness.Brood)
	}{{"SIGTERM", func(p *harness.Brood) { p.Terminate() }}, {"SIGKILL", (*harness.Brood).Kill}} {
		b.Run(signal.name, func(b *testing.B) {
			r := chaos.NewRig(b, harness.New(b), chaos.Options{Pair: true})
			var times []time.Duration
			for b.Loop() {
				leader, standby := r.Roles()
				standby.Proxy.Forget()
				began := time.Now()
				signal.send(leader)
				name := fmt.Sprint("new-", len(times))
				r.Create(harness.Parent(name))
				r.WaitPhase(name, "Pending")
				times = append(times, standby.Proxy.Requests(proxy.And(proxy.StatusWrites, proxy.Name(name)))[0].Time.Sub(began))
				leader.Start()
			}
			slices.Sort(times)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(times[len(times)/2].Seconds(), "median-s")
			b.ReportMetric(times[len(times)-1].Seconds(), "worst-s")
		})
	}
}
