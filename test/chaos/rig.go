// Package chaos holds the faults that Brood must outlast, and a rig that checks
// it afterwards. The fault suite injects each once, and the soak at random.
//
// Brood has the rights that deploy/ gives it here, and never an administrator's.
package chaos

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"brood.dev/brood/test/harness"
)

// spareGoroutines allows for the requests and connections of the moment. A leak
// of one for each watch is several times this.
const spareGoroutines = 12

// Rig is a namespace with families in it, and the processes that serve it.
type Rig struct {
	*harness.Env
	*Families
	// Broods is one process with no Lease, or two that share one.
	Broods []*harness.Brood

	t       testing.TB
	account *rest.Config
	// goroutines is the most that a process had before any fault.
	goroutines float64
}

// Options describe a rig.
type Options struct {
	// Pair runs a leader and a standby.
	Pair bool
	// Parents is 3 unless set.
	Parents int
	Seed    uint64
	// Args are further flags.
	Args []string
}

// NewRig returns a rig whose statuses are right.
func NewRig(t testing.TB, e *harness.Env, o Options) *Rig {
	t.Helper()
	if o.Parents == 0 {
		o.Parents = 3
	}
	r := &Rig{Env: e, Families: NewFamilies(e, o.Parents, o.Seed), t: t, account: e.ServiceAccount("brood")}
	r.grant()
	r.Broods = []*harness.Brood{e.NewBrood(o.Args...)}
	if o.Pair {
		args := append([]string{"--leader-elect"}, o.Args...)
		r.Broods[0].Args, r.Broods = args, append(r.Broods, e.NewBrood(args...))
	}
	for _, b := range r.Broods {
		b.User = r.account
		b.Start()
	}
	r.Change()
	r.WaitRight()
	r.goroutines = r.Leader().Metric("go_goroutines")
	return r
}

// grant binds the rig's own account to the shipped roles, so that taking its
// rights away disturbs no other rig.
func (r *Rig) grant() {
	r.t.Helper()
	r.ApplyFile("deploy/base/controller/account.yaml")
	// By kubectl, so that they outlast this test: other rigs are bound to them.
	for _, file := range []string{"deploy/base/cluster/observe.yaml", "deploy/base/children.yaml"} {
		r.Kubectl("apply", "--server-side", "-f", file)
	}
	r.bind()
}

var shippedRoles = []string{"brood", "brood-children"}

func (r *Rig) bind() {
	r.t.Helper()
	for _, role := range shippedRoles {
		r.Apply(`
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: %[1]s-%[2]s}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[2]s}
subjects: [{kind: ServiceAccount, name: brood, namespace: %[1]s}]`, r.Namespace, role)
	}
	r.Until("Brood has its rights", func() bool { return r.may("list") && r.may("create") })
}

func (r *Rig) unbind() {
	r.t.Helper()
	for _, role := range shippedRoles {
		r.Delete("clusterrolebinding/" + r.Namespace + "-" + role)
	}
	r.Until("Brood has lost its rights", func() bool { return !r.may("list") })
}

func (r *Rig) may(verb string) bool {
	r.t.Helper()
	return May(r.t, r.account, authorizationv1.ResourceAttributes{Verb: verb, Resource: "pods", Namespace: r.Namespace})
}

// May asks the server whether a user has a right.
func May(t testing.TB, user *rest.Config, right authorizationv1.ResourceAttributes) bool {
	t.Helper()
	review, err := kubernetes.NewForConfigOrDie(user).AuthorizationV1().SelfSubjectAccessReviews().Create(t.Context(),
		&authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &right}}, metav1.CreateOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return review.Status.Allowed
}

// Leader waits until a process leads, and returns it.
func (r *Rig) Leader() *harness.Brood {
	r.t.Helper()
	at := -1
	r.Until("a process leads", func() bool {
		at = slices.IndexFunc(r.Broods, func(b *harness.Brood) bool { return b.Running() && b.Metric("brood_leader") == 1 })
		return at >= 0
	})
	return r.Broods[at]
}

// Roles returns the leader and the standby of a pair.
func (r *Rig) Roles() (leader, standby *harness.Brood) {
	r.t.Helper()
	leader = r.Leader()
	return leader, r.Broods[1-slices.Index(r.Broods, leader)]
}

// Recover checks that a fault has left no trace: every kind is read, every status
// is right and follows further changes, and no goroutine has leaked. Like a
// kubelet, it starts a process again that ended for want of its Lease.
func (r *Rig) Recover() {
	r.t.Helper()
	r.WaitRight()
	r.Change()
	r.WaitRight()
	for _, b := range r.Broods {
		r.Eventually(func() error {
			if !b.Probe("/healthz") {
				r.wantLeaseLost(b)
				b.Start()
			}
			if unreadable := b.Metric("brood_unreadable_kinds"); unreadable > 0 {
				return fmt.Errorf("%.0f kinds are still unreadable", unreadable)
			}
			if now := b.Metric("go_goroutines"); now > r.goroutines+spareGoroutines {
				return fmt.Errorf("there are %.0f goroutines, and there were %.0f", now, r.goroutines)
			}
			return nil
		})
		b.Proxy.Forget()
	}
}

func (r *Rig) wantLeaseLost(b *harness.Brood) {
	r.t.Helper()
	code := b.WaitExit()
	lines := strings.Split(strings.TrimSpace(b.Log()), "\n")
	if last := lines[len(lines)-1]; code != 1 || !strings.Contains(last, "lost the Lease") {
		r.t.Fatalf("Brood ended with status %d, saying: %s", code, last)
	}
}
