// Package baseline holds what the benchmark's baselines share: their flags and
// the status that they write. That status is a part of Brood's, with no
// message, problems or conditions, so no baseline does more work than Brood.
package baseline

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"brood.dev/brood/reconcile/api/v1alpha1"
)

// Workers is how many writes a baseline has in flight: as many as Brood by default.
const Workers = 8

// Options say where the parents are, and how Pods name them.
type Options struct {
	// Config has no rate limit.
	Config  *rest.Config
	Parents schema.GroupVersionResource
	Label   string
}

// Main parses the command line and calls run, which returns only if it fails.
func Main(run func(context.Context, Options) error) {
	// controller-runtime defines this flag when it is imported.
	if flag.Lookup("kubeconfig") == nil {
		flag.String("kubeconfig", "", "kubeconfig `file`")
	}
	resource := flag.String("parents", "", "the parents, as `resource.version.group`")
	label := flag.String("label", "", "`key` of the label in which a Pod names its parent")
	flag.Parse()
	kubeconfig := flag.Lookup("kubeconfig").Value.String()
	parents, _ := schema.ParseResourceArg(*resource)
	if kubeconfig == "" || parents == nil || *label == "" {
		log.Fatal("give --kubeconfig, --parents and --label")
	}
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		log.Fatal(err)
	}
	// On loopback, compression only costs time.
	config.QPS, config.DisableCompression = -1, true
	log.Fatal(run(context.Background(), Options{Config: config, Parents: *parents, Label: *label}))
}

// Phases counts a parent's Pods by phase.
type Phases map[corev1.PodPhase]int32

// Status is what a baseline keeps on a parent.
type Status struct {
	Phase    v1alpha1.State  `json:"phase"`
	Progress string          `json:"progress"`
	Counts   v1alpha1.Counts `json:"counts"`
}

// Status sums up Pods that run once.
func (p Phases) Status() Status {
	c := v1alpha1.Counts{
		Pending: p[corev1.PodPending], Running: p[corev1.PodRunning],
		Succeeded: p[corev1.PodSucceeded], Failed: p[corev1.PodFailed],
	}
	c.Total = c.Pending + c.Running + c.Succeeded + c.Failed
	phase := v1alpha1.StateSucceeded
	switch {
	case c.Failed > 0 && c.Pending+c.Running == 0:
		phase = v1alpha1.StateFailed
	case c.Failed > 0:
		phase = v1alpha1.StateDegraded
	case c.Running > 0:
		phase = v1alpha1.StateRunning
	case c.Pending > 0 || c.Total == 0:
		phase = v1alpha1.StatePending
	}
	return Status{Phase: phase, Progress: fmt.Sprintf("%d/%d", c.Succeeded, c.Total), Counts: c}
}

// Patch returns the merge patch that stores s.
func (s Status) Patch() []byte {
	patch, _ := json.Marshal(map[string]Status{"status": s}) // Strings and numbers always encode.
	return patch
}
