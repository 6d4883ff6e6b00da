package reconcile_test

import (
	"context"
	"log"
	"os"
	"os/signal"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"brood.dev/brood/reconcile"
	"brood.dev/brood/reconcile/api/v1alpha1"
)

// An operator that lists the addresses of a Pool's ready Pods.
func ExampleOperator() {
	type status struct {
		Addresses []string `json:"addresses,omitempty"`
	}
	operator := reconcile.Operator[metav1.PartialObjectMetadata, status]{
		APIVersion: "example.com/v1", Kind: "Pool",
		Label: "example.com/pool", ChildKinds: []string{"Pod"}, KeepObjects: true,
		Status: func(_ context.Context, _ *metav1.PartialObjectMetadata, children []reconcile.Child) (reconcile.Result[status], error) {
			var result reconcile.Result[status]
			for _, child := range children {
				var pod corev1.Pod
				if err := child.Decode(&pod); err != nil {
					return result, err
				}
				if child.State == v1alpha1.StateReady {
					result.Status.Addresses = append(result.Status.Addresses, pod.Status.PodIP)
				}
			}
			return result, nil
		},
	}

	config, err := rest.InClusterConfig()
	if err != nil {
		log.Fatal(err)
	}
	// With a Lease, any number of replicas may run.
	options := reconcile.Options{Lease: types.NamespacedName{Namespace: "pools", Name: "pool-operator"}}
	log.Fatal(operator.Run(context.Background(), config, options))
}

// A status that depends on the time asks to be worked out again when it would change.
func ExampleResult_after() {
	type status struct {
		Overdue bool `json:"overdue"`
	}
	operator := reconcile.Operator[metav1.PartialObjectMetadata, status]{
		APIVersion: "example.com/v1", Kind: "Report", Label: "example.com/report",
		Status: func(_ context.Context, report *metav1.PartialObjectMetadata, children []reconcile.Child) (reconcile.Result[status], error) {
			left := time.Until(report.CreationTimestamp.Add(time.Hour))
			return reconcile.Result[status]{Status: status{Overdue: left <= 0 && len(children) == 0}, After: left}, nil
		},
	}

	config, err := rest.InClusterConfig()
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal(operator.Run(context.Background(), config, reconcile.Options{}))
}

// The whole of Brood inside another program, with a ParentKind of its own.
func ExampleRun() {
	config, err := rest.InClusterConfig()
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()

	pools := v1alpha1.ParentKind{
		ObjectMeta: metav1.ObjectMeta{Name: "pools"},
		Spec: v1alpha1.ParentKindSpec{
			Parent:     v1alpha1.TypeReference{APIVersion: "example.com/v1", Kind: "Pool"},
			Label:      "example.com/pool",
			Conditions: []string{v1alpha1.ConditionReady},
		},
	}
	if err := reconcile.Run(ctx, config, reconcile.Options{Namespaces: []string{"pools"}}, pools); err != nil {
		log.Print(err)
	}
}
