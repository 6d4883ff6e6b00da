package inspect

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/watch"
)

var (
	ownedKinds = []schema.GroupKind{{Kind: "Pod"}, {Group: "apps", Kind: "ReplicaSet"}}
	podOwners  = []string{"Deployment.apps", "StatefulSet.apps", "DaemonSet.apps", "ReplicaSet.apps", "Job.batch"}
)

func ownedSpecs(catalog *watch.Catalog, namespaces []string) (specs []watch.Spec[index.Row]) {
	for _, kind := range ownedKinds {
		if resource, served := catalog.Preferred(kind); served {
			for _, namespace := range namespaces {
				specs = append(specs, (&index.Projection{Resource: resource}).Spec(namespace))
			}
		}
	}
	return specs
}

// addOwned finds the Pods of workloads in trouble whose Pod template lacks the
// parent's label. The controller never sees those, but the cause is there.
// Listing all Pods is dear, so it waits for such a workload to turn up.
func (l *look) addOwned(root *Node) {
	var bare []*Node
	for node := range root.All() {
		troubled := !node.Healthy() && node.State != v1alpha1.StateRunning && node.State != v1alpha1.StateSuspended
		if troubled && node.uid != "" && node.Ignored == "" && len(node.Children) == 0 && slices.Contains(podOwners, node.GroupKind().String()) {
			bare = append(bare, node)
			l.wanted.add(&l.wanted.ownedIn, node.Namespace)
		}
	}
	if len(bare) == 0 {
		return
	}
	byController := map[types.UID][]*index.Child{}
	for row := range l.owned.Snapshot().Labelled("", "") {
		if controller, ok := row.Controller(); ok && !row.Replaced {
			byController[controller.UID] = append(byController[controller.UID], row)
		}
	}
	for i := 0; i < len(bare); i++ {
		node := bare[i]
		for _, row := range byController[node.uid] {
			node.Children = append(node.Children, nodeOf(row))
		}
		delete(byController, node.uid)
		slices.SortFunc(node.Children, compareNodes)
		bare = append(bare, node.Children...)
	}
}
