package inspect

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/config"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

// addMemberships says whose child the object is. One that is no parent gets its
// node from the first family that has it.
func (l *look) addMemberships(ctx context.Context, sight *Sight, resource watch.Resource, notParent error) error {
	key := l.key(resource)
	if sight.Node == nil && l.parentKind(resource.GroupKind()) != nil && l.index.Snapshot().Object(resource.GroupKind(), key) == nil {
		return notParent
	}
	object, err := l.live.Metadata(ctx, resource, key)
	if apierrors.IsNotFound(err) {
		return l.missing(resource.GroupKind(), key)
	} else if err != nil {
		return err
	}
	for _, kind := range l.setup.Kinds {
		if _, labelled := object.Labels[kind.Label]; !labelled {
			continue
		}
		membership, node, err := l.membership(ctx, kind, resource, object)
		if err != nil {
			return err
		}
		sight.Memberships = append(sight.Memberships, membership)
		if sight.Node == nil {
			sight.Node = node
		}
	}
	if sight.Node != nil {
		return nil
	}
	sight.Node = &Node{Ref: refOf(resource.GroupKind(), key), Created: object.CreationTimestamp.UTC()}
	if _, claimed := l.setup.Claimed[resource.GroupKind()]; claimed {
		sight.Message = notParent.Error()
	} else if len(sight.Memberships) == 0 {
		sight.Memberships = []Membership{{Because: l.unlabelled(object)}}
	}
	return nil
}

func (l *look) unlabelled(object metav1.Object) string {
	because := "it has no label " + v1alpha1.LabelParent
	if l.gap(config.ParentKinds.GroupKind(), "") != nil {
		because += " (the labels of ParentKinds are not known, as you cannot list them)"
	} else if len(l.setup.Kinds) > 1 {
		because += ", nor that of a ParentKind"
	}
	if controller := metav1.GetControllerOf(object); controller != nil {
		because += fmt.Sprintf("; ask about its controller, %s/%s", controller.Kind, controller.Name)
	}
	return because
}

// membership also returns the object's node, if the family has one.
func (l *look) membership(ctx context.Context, kind *parentkind.Kind, resource watch.Resource, object metav1.Object) (Membership, *Node, error) {
	ref := index.ParentRefOf(object.GetNamespace(), object.GetLabels(), kind.Label)
	key := types.NamespacedName{Name: ref.Value}
	if kind.Resource.Namespaced {
		key.Namespace = ref.Namespace
	}
	l.wanted.add(&l.wanted.namespaces, key.Namespace)
	if named := l.world().ParentOf(kind, ref); named != nil {
		key.Name = named.Name
	}
	m := Membership{Parent: new(refOf(kind.Resource.GroupKind(), key))}
	parent, notParent := l.parent(kind.Resource.GroupKind(), key)
	switch {
	case ref.Value == "":
		m.Parent, m.Because = nil, "its label "+kind.Label+" is empty"
	case kind.Resource.Namespaced && key.Namespace == "":
		m.Because = "it is cluster-scoped, and lacks the label " + v1alpha1.LabelParentNamespace
	case parent == nil:
		m.Because = notParent.Error()
	case !index.CanBeChild(resource.GroupKind()):
		m.Because = "its kind only copies the labels of other objects"
	case !kind.Watched[resource.GroupKind()]:
		m.Because = "its kind is not among the childKinds of ParentKind " + kind.Name()
	case parent.UID == object.GetUID() && kind.Source != nil:
		m.Because = "it is the parent itself"
	}
	if m.Because != "" {
		return m, nil, nil
	}

	l.views = map[types.UID]*family.View{}
	root := &Node{}
	if err := l.root(ctx, root, parent); err != nil {
		return m, nil, err
	}
	for _, child := range root.Children {
		if path := pathTo(child, object.GetUID()); path != nil {
			m.Counted, m.Because = placeOf(path, kind.Label+"="+ref.Value)
			return m, path[len(path)-1], nil
		}
	}
	m.Because = "no list that you may make shows it"
	return m, nil, nil
}

// placeOf reads the way from a child down to the object.
func placeOf(path []*Node, label string) (counted bool, because string) {
	switch top, node := path[0], path[len(path)-1]; {
	case node.Ignored != "":
		return false, node.Ignored
	case top.Ignored != "":
		return false, fmt.Sprintf("it descends from %s, which is not counted either: %s", top, top.Ignored)
	case node != top:
		return false, fmt.Sprintf("it descends from %s, which has the same label and is counted in its stead", top)
	case node.Step != nil:
		return true, "it is the declared child " + node.Step.String()
	}
	return true, "it has the label " + label
}

func pathTo(node *Node, uid types.UID) []*Node {
	if node.uid == uid {
		return []*Node{node}
	}
	for _, child := range node.Children {
		if path := pathTo(child, uid); path != nil {
			return slices.Insert(path, 0, node)
		}
	}
	return nil
}
