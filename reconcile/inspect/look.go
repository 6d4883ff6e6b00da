package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/config"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/plan"
	"brood.dev/brood/reconcile/internal/problem"
	"brood.dev/brood/watch"
)

// look makes one sight. What it finds that it lacks, it adds to the session's
// wants, and its result is then thrown away.
type look struct {
	*session
	setup *config.Setup
	now   time.Time

	// views has each parent that has been looked at, which also ends a cycle.
	views map[types.UID]*family.View
	plans map[types.UID]*plan.Plan
	// needed holds the kinds that those parents are known to depend on.
	needed map[schema.GroupKind]bool
	// objects has the JSON of those that the query names.
	objects map[types.UID][]byte
}

func (l *look) world() family.World {
	return family.World{Snapshot: l.index.Snapshot(), Kinds: l.setup.Kinds, Catalog: l.setup.Catalog, Now: l.now, Expansions: l.expansions}
}

func (l *look) sight(ctx context.Context) (_ *Sight, err error) {
	l.views, l.plans = map[types.UID]*family.View{}, map[types.UID]*plan.Plan{}
	l.needed, l.objects = map[schema.GroupKind]bool{}, map[types.UID][]byte{}
	sight := &Sight{Now: l.now}
	switch {
	case l.query.Selector != nil:
		sight.Node, err = l.selected(ctx)
	case l.query.Objects != nil:
		sight.Node, err = l.named(ctx, l.query.Name, l.query.Objects)
	default:
		err = l.one(ctx, sight)
	}
	sight.Unreadable = l.unreadable()
	return sight, err
}

// one fills in the sight of the one object that the query names.
func (l *look) one(ctx context.Context, sight *Sight) error {
	resource, err := l.resource()
	if err != nil {
		return err
	}
	sight.Resource = resource.GroupVersionResource()
	kind, key := resource.GroupKind(), l.key(resource)
	var object metav1.Object
	switch parent, notParent := l.parent(kind, key); {
	case parent != nil:
		if sight.Node, err = l.root(ctx, parent); err != nil {
			return err
		}
		sight.declared, sight.planned = l.views[parent.UID].Declared, l.plans[parent.UID]
		sight.Trouble, object = l.trouble(ctx, parent), &unstructured.Unstructured{Object: parent.Content}
	case !l.query.AnyObject, l.unseenParent(kind, key):
		return notParent
	default:
		if sight.Node, object, err = l.object(ctx, refOf(kind, key)); object == nil || err != nil {
			return err
		}
		_, claimed := l.setup.Claimed[kind]
		if !l.query.Memberships && l.hasFamily(kind, object.GetUID(), notParent) {
			return notParent
		} else if claimed || !l.query.Memberships && len(l.setup.Kinds) > 0 {
			sight.NotParent = notParent.Error()
		}
	}
	if !l.query.Memberships {
		return nil
	}
	return l.addMemberships(ctx, sight, resource, object)
}

// unseenParent reports whether an object is of a kind of parent, and the watch of those does not show it.
func (l *look) unseenParent(kind schema.GroupKind, key types.NamespacedName) bool {
	return l.isParentKind(kind) && l.index.Snapshot().Object(kind, key) == nil
}

// hasFamily reports whether an object that cannot be read as a parent may be one all
// the same. Judged alone, it might be called ready while its children are not.
func (l *look) hasFamily(kind schema.GroupKind, uid types.UID, notParent error) bool {
	if _, claimed := l.setup.Claimed[kind]; claimed {
		return !errors.Is(notParent, errLeftAlone)
	} else if l.gap(config.ParentKinds.GroupKind(), "") == nil {
		return false
	}
	var written struct {
		Status struct {
			Brood *v1alpha1.Summary `json:"brood"`
		} `json:"status"`
	}
	_ = utiljson.Unmarshal(l.objects[uid], &written) // another's status may have any form
	remembered := false
	for history := range l.index.Snapshot().Objects(family.HistoryKind.GroupKind()) {
		remembered = remembered || history.Labels[v1alpha1.LabelHistoryOf] == string(uid)
	}
	return remembered || written.Status.Brood != nil
}

func (l *look) key(resource watch.Resource) types.NamespacedName {
	if !resource.Namespaced {
		return types.NamespacedName{Name: l.query.Name}
	}
	return types.NamespacedName{Namespace: l.query.Namespace, Name: l.query.Name}
}

// resource returns the kind that the query means. A bare name is a Parent's, or
// else that of the one other parent which has it.
func (l *look) resource() (watch.Resource, error) {
	if l.query.Kind != "" {
		kind, err := l.setup.Catalog.Resolve(l.query.Kind)
		if err != nil {
			return watch.Resource{}, err
		}
		if resource, served := l.setup.Catalog.Preferred(kind); served {
			return resource, nil
		}
		return watch.Resource{}, fmt.Errorf("discovery of %s fails: see kubectl get apiservices", kind.Group)
	}
	var found []watch.Resource
	for _, kind := range l.setup.Kinds {
		if parent, _ := l.parent(kind.Resource.GroupKind(), l.key(kind.Resource)); parent != nil && parent.Kind == kind {
			found = append(found, kind.Resource)
		}
	}
	builtin, _ := l.setup.Catalog.Version(parentkind.Builtin)
	if len(found) > 1 && found[0] != builtin {
		return builtin, fmt.Errorf("%q is ambiguous: write %s/%[1]s or %[3]s/%[1]s", l.query.Name, found[0].GroupKind(), found[1].GroupKind())
	}
	resource := append(found, builtin)[0]
	if len(found) > 0 {
		// A namesake of another kind must not take over if this one is deleted.
		l.query.Kind = resource.GroupKind().String()
	}
	return resource, nil
}

func (l *look) isParentKind(kind schema.GroupKind) bool {
	return slices.ContainsFunc(l.setup.Kinds, func(k *parentkind.Kind) bool { return k.Resource.GroupKind() == kind })
}

// parent reads an object as a parent, or says why it is none. Several ParentKinds may divide its kind.
func (l *look) parent(groupKind schema.GroupKind, key types.NamespacedName) (_ *parentkind.Parent, unjudged error) {
	if !l.isParentKind(groupKind) {
		return nil, l.noParentKind(groupKind, key)
	}
	object := l.index.Snapshot().Object(groupKind, key)
	if object == nil {
		return nil, l.missing(groupKind, key)
	}
	var names []string
	for _, kind := range l.setup.Kinds {
		if kind.Resource.GroupKind() != groupKind {
			continue
		}
		switch parent, err := kind.Read(object); {
		case err != nil:
			unjudged = fmt.Errorf("ParentKind %s cannot judge %s/%s: %w", kind.Name(), groupKind.Kind, key.Name, err)
		case parent.Selected:
			return parent, nil
		}
		names = append(names, kind.Name())
	}
	return nil, cmp.Or(unjudged, l.brokenParentKind(groupKind),
		fmt.Errorf("%s/%s %w by the spec.when of ParentKind %s", groupKind.Kind, key.Name, errLeftAlone, strings.Join(names, " and ")))
}

var errLeftAlone = errors.New("is left alone")

// brokenParentKind returns the fault of a ParentKind that would serve some objects of a kind, or nil.
func (l *look) brokenParentKind(kind schema.GroupKind) error {
	_, claimed := l.setup.Claimed[kind]
	for _, entry := range l.setup.Entries {
		if claimed && entry.Parent == kind && entry.Problem != nil && entry.Problem.Reason != problem.ReasonConflict {
			return fmt.Errorf("ParentKind %s does not work: %s", entry.Name, entry.Problem.Message)
		}
	}
	return nil
}

func (l *look) noParentKind(kind schema.GroupKind, key types.NamespacedName) error {
	if err := l.brokenParentKind(kind); err != nil {
		return err
	}
	if l.gap(config.ParentKinds.GroupKind(), "") != nil && len(l.query.ParentKinds) == 0 {
		return fmt.Errorf("whether %s is a kind of parent is not known, as you cannot list ParentKinds: ask for that right, or give the ParentKind with --config FILE", kind)
	}
	object := cmp.Or(l.query.Kind, kind.String()) + "/" + key.Name
	if key.Namespace != "" {
		object += " -n " + key.Namespace
	}
	return fmt.Errorf("%s is no kind of parent, as no ParentKind names it: to find this object's parent, run kubectl brood why %s", kind, object)
}

func (l *look) missing(kind schema.GroupKind, key types.NamespacedName) error {
	switch gap := l.gap(kind, key.Namespace); {
	case gap != nil:
		return fmt.Errorf("cannot read %s: %s", kind, causeOf(gap))
	case l.seen:
		return fmt.Errorf("%s/%s was deleted", kind.Kind, key.Name)
	case key.Namespace == "":
		return fmt.Errorf("there is no %s %q", kind.Kind, key.Name)
	}
	return fmt.Errorf("there is no %s %q in namespace %s", kind.Kind, key.Name, key.Namespace)
}

// gap returns what keeps the whole objects of a kind from being read, or nil.
func (l *look) gap(kind schema.GroupKind, namespace string) *index.Gap {
	for gap := range l.index.Snapshot().Gaps("") {
		if gap.Kind == kind && (gap.Namespace == "" || gap.Namespace == namespace) {
			return gap
		}
	}
	return nil
}

func causeOf(gap *index.Gap) string { return cmp.Or(gap.Cause, "its list has not finished") }

func (l *look) unreadable() []Unreadable {
	var all []Unreadable
	snapshot := l.index.Snapshot()
	gaps := slices.Collect(snapshot.AllGaps())
	for opened := range snapshot.AllOpened() {
		if opened.State != watch.Live && opened.Source != family.ViewRole {
			gaps = append(gaps, &opened.Gap)
		}
	}
	for _, gap := range gaps {
		all = append(all, Unreadable{
			Kind: cmp.Or(gap.Kind.Kind, "*") + gap.Kind.String()[len(gap.Kind.Kind):], Namespace: gap.Namespace,
			Forbidden: gap.State == watch.Forbidden, Cause: causeOf(gap), Needed: l.needed[gap.Kind],
		})
	}
	slices.SortStableFunc(all, func(a, b Unreadable) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace))
	})
	return slices.Compact(all)
}
