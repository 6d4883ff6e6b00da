// Package faults_test checks Brood as it is installed: its rights, its Lease,
// what it shows to operators, and that it outlasts faults.
package faults_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"brood.dev/brood/test/chaos"
	"brood.dev/brood/test/controlplane"
	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/proxy"
)

func TestMain(m *testing.M) { harness.Main(m) }

func TestBroodOutlastsFaultsOfTheConnection(t *testing.T) {
	t.Parallel()
	injectEach(t, chaos.ConnectionFaults, chaos.Options{})
}

func TestPairOutlastsFaultsOfTheLeader(t *testing.T) {
	t.Parallel()
	injectEach(t, chaos.LeaderFaults, chaos.Options{Pair: true})
}

// injectEach does without t.Parallel, under which the faults that take over a
// minute to be noticed would wait behind every other test.
func injectEach(t *testing.T, faults []chaos.Fault, options chaos.Options) {
	t.Helper()
	var running sync.WaitGroup
	defer running.Wait()
	for _, fault := range faults {
		running.Go(func() {
			t.Run(fault.Name, func(t *testing.T) {
				r := chaos.NewRig(t, harness.New(t), options)
				check := r.AddBystander()
				fault.Inject(r)
				r.Recover()
				check()
			})
		})
	}
}

func TestBroodOutlastsFaultsOfTheServers(t *testing.T) {
	t.Parallel()
	r := chaos.NewRig(t, harness.NewIsolated(t, controlplane.Options{NoControllerManager: true}), chaos.Options{})
	check := r.AddBystander()
	for _, fault := range chaos.ServerFaults {
		t.Log(fault.Name)
		fault.Inject(r)
		r.Recover()
		check()
	}
}

// It runs apart from the other faults, whose load would count against the limit.
func TestSIGTERMDuringAnOutageEndsTheProcessInTime(t *testing.T) {
	// The promise to operators. Brood's own limit is 2 s, which leaves room for a loaded machine.
	const limit = 5 * time.Second
	for name, begin := range map[string]func(*proxy.Proxy) (end func()){
		"cut":       func(p *proxy.Proxy) func() { return p.Cut(proxy.All).Lift },
		"hanging":   (*proxy.Proxy).Hang,
		"throttled": func(p *proxy.Proxy) func() { return p.Fail(proxy.All, http.StatusTooManyRequests).Lift },
	} {
		t.Run(name, func(t *testing.T) {
			r := chaos.NewRig(t, harness.New(t), chaos.Options{Pair: true})
			leader, standby := r.Roles()
			for i, b := range []*harness.Brood{standby, leader} {
				defer begin(b.Proxy)()
				// One request only: a leader that is cut off for long ends by itself.
				r.Create(harness.Parent(fmt.Sprint("unwritten-", i)))
				began := time.Now()
				if code := b.Terminate(); code != 0 || time.Since(began) > limit {
					t.Errorf("ended after %s with status %d, want 0 within %s", time.Since(began), code, limit)
				}
			}
		})
	}
}
