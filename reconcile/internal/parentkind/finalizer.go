package parentkind

import (
	"cmp"
	"slices"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
)

// anyHolder is the value of the held-by-hook label for a kind of parent that only
// one ParentKind can serve.
const anyHolder = "true"

// Holder returns the value of the held-by-hook label on this kind's parents.
// Compatible ParentKinds can share a kind of parent, so theirs says which one it is.
func (p *Program) Holder() string {
	if p.Compatible() {
		return HolderOf(p.Source)
	}
	return anyHolder
}

// HolderOf returns the value by which the held-by-hook label names a ParentKind.
func HolderOf(source *v1alpha1.ParentKind) string {
	return declare.LabelValue(source.Name, cmp.Or(source.UID, anyHolder))
}

// MetacontrollerFinalizer returns the finalizer of the CompositeController that
// has the ParentKind's name.
func (p *Program) MetacontrollerFinalizer() string {
	return "metacontroller.io/compositecontroller-" + p.Name()
}

// HeldByHook reports whether the parent waits for this kind's finalize hook.
func (p *Parent) HeldByHook() bool {
	holder := cmp.Or(p.Labels[v1alpha1.LabelHeldByHook], anyHolder)
	return p.HeldByMetacontroller() ||
		p.HasFinalizer(v1alpha1.FinalizerHook) && (!p.Kind.Compatible() || holder == anyHolder || holder == p.Kind.Holder())
}

// HeldByMetacontroller reports whether the parent has a finalizer for Brood to take over.
func (p *Parent) HeldByMetacontroller() bool {
	return p.Kind.Compatible() && p.HasFinalizer(p.Kind.MetacontrollerFinalizer())
}

// HeldByPeer reports whether the parent belongs to another ParentKind until that has finalized it.
func (p *Parent) HeldByPeer() bool {
	return slices.Contains(p.Kind.Peers, p.Labels[v1alpha1.LabelHeldByHook])
}
