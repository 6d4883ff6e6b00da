package inspect

import (
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/config"
	"brood.dev/brood/reconcile/internal/decide"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/hook"
	"brood.dev/brood/reconcile/internal/lookup"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/plan"
	"brood.dev/brood/reconcile/internal/rollup"
	"brood.dev/brood/watch"
)

// ignored says why an object of each role does not count.
var ignored = map[rollup.Role]string{
	rollup.Descendant:  "its controller is gone, or has not yet been seen",
	rollup.Unsettled:   "its controller has not yet been read",
	rollup.Foreign:     "its namespace is not in the parent's childNamespaces",
	rollup.Predecessor: "it is owned by an earlier parent of the same name",
	rollup.Replaced:    "its controller has replaced it",
	rollup.Outdated:    "its CronJob has a newer finished Job",
	rollup.Unlisted:    "its kind is not among the ParentKind's childKinds",
	rollup.Itself:      "it is the parent itself",
}

// root returns the node of a parent, with everything below it.
func (l *look) root(ctx context.Context, parent *parentkind.Parent) (*Node, error) {
	view, err := l.view(ctx, parent)
	if err != nil {
		return nil, err
	}
	return l.rootOf(ctx, view)
}

func (l *look) rootOf(ctx context.Context, view *family.View) (*Node, error) {
	parent := view.Parent
	created := (&unstructured.Unstructured{Object: parent.Content}).GetCreationTimestamp()
	node := &Node{Ref: refOf(parent.Object.Kind, parent.NamespacedName), Created: created.UTC(), uid: parent.UID}
	summary, err := l.family(ctx, node, view)
	node.State, node.Message = summary.Phase, summary.Message
	return node, err
}

// family gives a parent's node its children, and returns what they come to.
func (l *look) family(ctx context.Context, node *Node, view *family.View) (v1alpha1.Summary, error) {
	parent := view.Parent
	planned := decide.Plan(view)
	l.views[parent.UID], l.plans[parent.UID] = view, planned
	report, _ := decide.Report(view, planned)
	node.Family = &ParentInfo{specErr: specError(view)}
	members, _ := decide.Members(view, planned)
	children := arrange(view, members)
	if planned != nil {
		children = addSteps(node.Family, view, planned, children)
	}
	markOverrides(children, members)
	summary, children := l.weigh(node.Family, view, report.Summary, children)
	if why := unsettled(parent); why != "" && summary.Phase == v1alpha1.StateReady {
		summary.Phase, summary.Message = v1alpha1.StatePending, why
	}
	for _, child := range children {
		if err := l.nest(ctx, child, parent.UID == standInUID); err != nil {
			return summary, err
		}
	}
	if parent.UID == standInUID {
		summary = sumUp(node.Family, view, children)
	}
	node.Family.Progress = summary.Progress
	node.Family.Selection, node.Family.NotLookedAt = l.selectionOf(parent)
	if len(summary.Problems) > 0 {
		worst := summary.Problems[0]
		node.Family.Worst = Ref{worst.APIGroup, worst.Kind, worst.Namespace, worst.Name}
	}
	// What a nested parent controls may be in both families.
	node.Children = slices.DeleteFunc(node.Children, func(descendant *Node) bool {
		return slices.ContainsFunc(view.Rows, func(row *index.Child) bool { return row.UID == descendant.uid })
	})
	node.Children = append(children, node.Children...)
	return summary, nil
}

// unsettled says why a parent is not Ready even if its children are, or is empty.
func unsettled(parent *parentkind.Parent) string {
	if parent.Deleting {
		return "it is being deleted"
	}
	return hook.RollingOut(parent)
}

// nest gives a child that is a parent its own family, unless that has been looked at.
// A real parent counts such a child by its status. One that the user has asked for
// through a stand-in is judged as it is by name, since a template may put its status in any words.
func (l *look) nest(ctx context.Context, child *Node, askedFor bool) error {
	kind, key := child.GroupKind(), types.NamespacedName{Namespace: child.Namespace, Name: child.Name}
	if child.Ignored != "" || child.uid == "" {
		return nil
	}
	if l.isParentKind(kind) {
		l.wanted.add(&l.wanted.namespaces, child.Namespace)
	}
	nested, notParent := l.parent(kind, key)
	if nested != nil && nested.UID != child.uid {
		nested, notParent = nil, errReplaced
	}
	if nested == nil {
		if askedFor && (errors.Is(notParent, errReplaced) || l.unseenParent(kind, key) || l.hasFamily(kind, child.uid, notParent)) {
			child.State, child.Reason, child.Message, child.Cause = v1alpha1.StateUnknown, reasonUnreadable, notParent.Error(), nil
		}
		return nil
	}
	if askedFor {
		clear(l.views) // it may also be a child of another that was asked for
	} else if l.views[nested.UID] != nil {
		return nil
	}
	view, err := l.view(ctx, nested)
	if err != nil {
		return err
	}
	summary, err := l.family(ctx, child, view)
	if askedFor {
		child.State, child.Reason, child.Message, child.Cause = summary.Phase, "", summary.Message, nil
	}
	return err
}

var errReplaced = errors.New("it is being replaced by another of its name")

// selectionOf says what a parent selects, if anything, and among which kinds it does not.
func (l *look) selectionOf(parent *parentkind.Parent) (selection string, notLookedAt []string) {
	if selection = parent.Selection(); selection == "" || parent.UID == standInUID {
		return "", nil
	}
	for _, resource := range l.childKinds(l.allKinds()) {
		if !parent.Kind.Covers(resource.GroupKind()) {
			notLookedAt = append(notLookedAt, resource.GroupKind().String())
		}
	}
	slices.Sort(notLookedAt)
	return selection, notLookedAt
}

// view returns a parent's family as the controller would see it.
func (l *look) view(ctx context.Context, parent *parentkind.Parent) (*family.View, error) {
	l.wanted.add(&l.wanted.labels, parent.Kind.Label)
	l.wanted.add(&l.wanted.namespaces, parent.ChildNamespaces...)
	take := func() *family.View {
		view := l.world().View(parent, nil)
		l.wanted.open(view.Wants, nil)
		return view
	}
	// Until the family's watches have started, every owner seems to be unindexed.
	if view := take(); l.wanted.grown {
		return view, nil
	}
	view, err := lookup.Viewer{Reader: l.live, Take: take, Record: l.record}.View(ctx)
	if err == nil && view.Declared != nil {
		l.record(refusalsOf(view))
		view = take()
	}
	return view, err
}

func (l *look) record(event index.Event) { l.index.Apply(event) }

// arrange hangs every object of a family under the member that it descends from.
func arrange(view *family.View, members []rollup.Member) (top []*Node) {
	nodes := make(map[Ref]*Node, len(view.Rows))
	for _, row := range view.Rows {
		nodes[refOfRow(row)] = nodeOf(view, row)
	}
	others := slices.Concat(view.Others, view.Causes)
	for _, other := range others {
		nodes[refOfRow(other.Row)] = nodeOf(view, other.Row)
	}
	at := func(row *index.Child) *Node { return nodes[refOfRow(row)] }
	counted := map[*Node]bool{}
	for _, m := range members {
		status := m.Status()
		node := &Node{Ref: Ref{status.APIGroup, status.Kind, status.Namespace, status.Name}}
		// A step's name may be taken by an object that is not its own.
		if existing := nodes[node.Ref]; existing != nil && !counted[existing] {
			node = existing
		}
		if m.Via != nil {
			node.Cause = at(m.Via)
		} else if m.Row != nil && node.Reason == m.Reason && (node.State == v1alpha1.StateDegraded || m.Reason != m.Row.Reason) {
			node.Cause = node
		}
		node.State, node.Reason, node.Message = status.State, status.Reason, status.Message
		counted[node], top = true, append(top, node)
	}
	for _, m := range view.Members {
		if m.Row == nil {
			continue // a named object that is not there
		}
		if node := at(m.Row); !counted[node] {
			node.Ignored, node.Leftover = "it is an earlier try, and only the latest counts", true
			top = append(top, node)
		}
	}
	for _, other := range others {
		node := at(other.Row)
		if counted[node] || other.Role == rollup.Itself {
			continue
		}
		if other.Role != rollup.Descendant || other.Above == nil {
			node.Ignored, node.Leftover = ignored[other.Role], other.Role == rollup.Replaced || other.Role == rollup.Outdated
		}
		// Owner references that loop are thus reached from nowhere.
		if other.Above != nil {
			at(other.Above).Children = append(at(other.Above).Children, node)
		} else {
			top = append(top, node)
		}
	}
	return top
}

// weigh sets what is seen here against the parent's status. The controller may
// read kinds and HealthRules that the user may not, and then its word stands.
func (l *look) weigh(info *ParentInfo, view *family.View, seen v1alpha1.Summary, children []*Node) (v1alpha1.Summary, []*Node) {
	parent := view.Parent
	for _, kind := range view.Needed() {
		l.needed[kind] = true
	}
	if view.Declared != nil {
		l.needed[family.HistoryKind.GroupKind()] = true
	}
	if parent.UID == standInUID {
		return seen, children
	}
	if source := parent.Kind.Source; source != nil && (source.Spec.StatusTemplate != nil || source.Spec.Hook != nil) {
		info.Lagging = parent.Behind()
		return seen, children
	}
	written, ok := parent.Previous()
	if !ok || written.ObservedGeneration != parent.ObservedGeneration() {
		info.Lagging = true
		return seen, children
	}
	info.Written = written.Phase

	unreadRules := l.gap(config.HealthRules.GroupKind(), "")
	secondHand := view.Blind != nil || unreadRules != nil && len(l.query.HealthRules) == 0
	for _, problem := range written.Problems {
		ref := Ref{problem.APIGroup, problem.Kind, problem.Namespace, problem.Name}
		at := slices.IndexFunc(children, func(n *Node) bool { return n.Ref == ref && n.Ignored == "" })
		switch {
		case at < 0 && view.Blind != nil:
			at, children = len(children), append(children, &Node{Ref: ref})
		case at < 0, children[at].State == problem.State:
			continue
		case !secondHand || children[at].Step != nil && children[at].Created.IsZero() && view.Blind == nil:
			continue
		}
		children[at].State, children[at].Reason, children[at].Message = problem.State, problem.Reason, problem.Message
	}
	if secondHand && !overtaken(view, written.Phase, seen.Phase) {
		// A read that only fails for now is no reason to end a wait on a status that may be old.
		info.Lagging = view.Blind != nil && view.Blind.Passing || unreadRules != nil && unreadRules.State != watch.Forbidden
		return written.Summary, children
	}
	// The controller knows causes of Unknown that no user can see: its flags, its rights and its limits.
	if info.Lagging = seen.Phase != written.Phase; written.Phase == v1alpha1.StateUnknown {
		return written.Summary, children
	}
	return seen, children
}

// overtaken reports whether the history shows work that a status of rest has yet to tell of.
func overtaken(view *family.View, written, seen v1alpha1.State) bool {
	atRest := written == v1alpha1.StateReady || written == v1alpha1.StateSucceeded || written == v1alpha1.StateFailed
	return view.Declared != nil && atRest && seen != written &&
		slices.ContainsFunc(view.Declared.Input.Ledger.Runs, func(run v1alpha1.Run) bool { return run.RetryRequested || plan.UnderWay(&run) })
}

func refOf(kind schema.GroupKind, name types.NamespacedName) Ref {
	return Ref{kind.Group, kind.Kind, name.Namespace, name.Name}
}

func refOfRow(row *index.Child) Ref {
	return Ref{row.Resource.Group, row.Resource.Kind, row.Namespace, row.Name}
}

func nodeOf(view *family.View, row *index.Child) *Node {
	verdict := view.VerdictOf(row, view.World.Now)
	return &Node{
		Ref: refOfRow(row), Created: time.Unix(row.Created, 0).UTC(), uid: row.UID,
		State: v1alpha1.State(verdict.State), Reason: verdict.Reason, Message: verdict.Message,
	}
}
