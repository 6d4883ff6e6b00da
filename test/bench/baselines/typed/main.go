// Typed is the controller that a Go user would write for Pods alone, with
// controller-runtime. Its cache holds only labelled Pods, without their managed
// fields, reads protobuf, is indexed by parent and is never copied.
package main

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/test/bench/baselines/internal/baseline"
)

const byParent = "parent"

func main() { baseline.Main(run) }

func run(ctx context.Context, o baseline.Options) error {
	log.SetLogger(klog.Background())
	mgr, err := newManager(o)
	if err != nil {
		return err
	}
	parentName := func(pod client.Object) []string { return []string{pod.GetLabels()[o.Label]} }
	if err := mgr.GetFieldIndexer().IndexField(ctx, &corev1.Pod{}, byParent, parentName); err != nil {
		return err
	}
	toParent := func(_ context.Context, pod client.Object) []reconcile.Request {
		return []reconcile.Request{{NamespacedName: types.NamespacedName{Namespace: pod.GetNamespace(), Name: pod.GetLabels()[o.Label]}}}
	}
	err = builder.ControllerManagedBy(mgr).
		For(&v1alpha1.Parent{}).
		Watches(&corev1.Pod{}, handler.EnqueueRequestsFromMapFunc(toParent)).
		WithOptions(controller.Options{MaxConcurrentReconciles: baseline.Workers}).
		Complete(reconcile.AsReconciler(mgr.GetClient(), reconciler{mgr.GetClient()}))
	if err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func newManager(o baseline.Options) (manager.Manager, error) {
	scheme := runtime.NewScheme()
	kinds := runtime.NewSchemeBuilder(corev1.AddToScheme, v1alpha1.AddToScheme)
	if err := kinds.AddToScheme(scheme); err != nil {
		return nil, err
	}
	labelled, err := labels.Parse(o.Label)
	if err != nil {
		return nil, err
	}
	return manager.New(o.Config, manager.Options{
		Scheme:  scheme,
		Metrics: metrics.Options{BindAddress: "0"},
		Cache: cache.Options{
			DefaultTransform: cache.TransformStripManagedFields(),
			ByObject:         map[client.Object]cache.ByObject{&corev1.Pod{}: {Label: labelled}},
		},
	})
}

type reconciler struct{ client.Client }

func (r reconciler) Reconcile(ctx context.Context, parent *v1alpha1.Parent) (reconcile.Result, error) {
	var pods corev1.PodList
	err := r.List(ctx, &pods, client.InNamespace(parent.Namespace), client.MatchingFields{byParent: parent.Name}, client.UnsafeDisableDeepCopy)
	if err != nil {
		return reconcile.Result{}, err
	}
	phases := baseline.Phases{}
	for i := range pods.Items {
		phases[pods.Items[i].Status.Phase]++
	}
	status := phases.Status()
	if status == (baseline.Status{Phase: parent.Status.Phase, Progress: parent.Status.Progress, Counts: parent.Status.Counts}) {
		return reconcile.Result{}, nil
	}
	err = r.Status().Patch(ctx, parent, client.RawPatch(types.MergePatchType, status.Patch()))
	return reconcile.Result{}, client.IgnoreNotFound(err)
}
