package chaos

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"sync"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
)

const podsPerParent = 4

// Families are Parents whose Pods come, run, end and go. What their statuses
// should be is read from the server, so a step that fails midway does no harm.
type Families struct {
	e       *harness.Env
	parents int

	// mu keeps steps from running while statuses are checked.
	mu     sync.Mutex
	random *rand.Rand
}

// NewFamilies makes Parents with no children yet.
func NewFamilies(e *harness.Env, parents int, seed uint64) *Families {
	for i := range parents {
		e.Create(harness.Parent(parentName(i)))
	}
	return &Families{e: e, parents: parents, random: rand.New(rand.NewPCG(seed, 0))}
}

func parentName(i int) string { return fmt.Sprint("family-", i) }

// Step moves one Pod on in its life. It may be called from any goroutine.
func (f *Families) Step(ctx context.Context) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	parent := parentName(f.random.IntN(f.parents))
	name := fmt.Sprint(parent, "-", f.random.IntN(podsPerParent))
	pods := f.e.Client.CoreV1().Pods(f.e.Namespace)
	pod, err := pods.Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		pod = &corev1.Pod{}
		harness.Pod(name, parent).Into(pod)
		_, err = pods.Create(ctx, pod, metav1.CreateOptions{})
		return err
	} else if err != nil {
		return err
	}

	action := node.Run
	switch pod.Status.Phase {
	case corev1.PodSucceeded, corev1.PodFailed:
		return pods.Delete(ctx, name, metav1.DeleteOptions{})
	case corev1.PodRunning:
		action = []node.Action{node.Succeed, node.Succeed, node.Fail}[f.random.IntN(3)]
	}
	patch, err := json.Marshal(map[string]corev1.PodStatus{"status": node.Status(pod, action)})
	if err == nil {
		_, err = pods.Patch(ctx, name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
	}
	return err
}

// Change takes enough steps that statuses which are not rewritten are wrong.
func (f *Families) Change() {
	for range 12 {
		f.e.Eventually(func() error { return f.Step(context.Background()) })
	}
}

// WaitRight holds further steps back, and waits until every status is right.
func (f *Families) WaitRight() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.e.Eventually(f.Check)
}

// outcome is the part of a status that is checked.
type outcome struct {
	Phase  string
	Counts map[string]int
}

// Check returns an error if a status is not what the Pods on the server make it.
func (f *Families) Check() error {
	ctx := context.Background()
	pods, err := f.e.Client.CoreV1().Pods(f.e.Namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	parents, err := f.e.Resource("parents.brood.dev").List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	statuses := map[string]harness.Status{}
	for i := range parents.Items {
		statuses[parents.Items[i].GetName()] = harness.Object{Unstructured: &parents.Items[i]}.Status()
	}
	for i := range f.parents {
		name := parentName(i)
		got := outcome{statuses[name].Phase, statuses[name].Counts}
		if diff := cmp.Diff(expected(name, pods.Items), got, cmpopts.IgnoreMapEntries(func(_ string, n int) bool { return n == 0 })); diff != "" {
			return fmt.Errorf("the status of %s is wrong (-want +got):\n%s", name, diff)
		}
	}
	return nil
}

func expected(parent string, pods []corev1.Pod) outcome {
	states := map[corev1.PodPhase]string{
		corev1.PodPending: "pending", corev1.PodRunning: "running", corev1.PodSucceeded: "succeeded", corev1.PodFailed: "failed",
	}
	counts := map[string]int{}
	for _, pod := range pods {
		if pod.Labels[harness.ParentLabel] == parent {
			counts["total"]++
			counts[states[pod.Status.Phase]]++
		}
	}
	switch {
	case counts["failed"] > 0 && counts["pending"]+counts["running"] == 0:
		return outcome{"Failed", counts}
	case counts["failed"] > 0:
		return outcome{"Degraded", counts}
	case counts["running"] > 0:
		return outcome{"Running", counts}
	case counts["pending"] > 0 || counts["total"] == 0:
		return outcome{"Pending", counts}
	}
	return outcome{"Succeeded", counts}
}
