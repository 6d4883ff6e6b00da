package inspect

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/plan"
)

func (s *Step) key() declare.Key { return declare.Key{Child: s.Child, Item: s.Item} }

// addSteps marks the children that are declared, and puts them first, in the
// order in which they run.
func addSteps(family *ParentInfo, view *family.View, children []*Node) []*Node {
	expansion, planned := view.Declared.Input.Declared, view.Declared.Plan()
	if expansion == nil {
		return children
	}
	if family.Suspended = expansion.Suspended; family.Suspended {
		family.SuspendedBy = suspendedBy(view.Parent)
	}
	stages := map[string]*declare.Step{}
	for _, stage := range expansion.Steps {
		stages[stage.Name] = stage
		family.Graph = append(family.Graph, Stage{Name: stage.Name, IsGroup: stage.IsGroup, Group: stage.Group, Needs: stage.Needs})
	}
	runs := map[declare.Key]v1alpha1.Run{}
	for _, run := range planned.Ledger.Runs {
		runs[declare.Key{Child: run.Child, Item: run.Item}] = run
	}
	// Instances come after any namesake that is not theirs, and so win here.
	byRef := map[Ref]*Node{}
	for _, child := range children {
		if child.Ignored == "" {
			byRef[child.Ref] = child
		}
	}
	steps := make([]*Node, 0, len(children))
	for _, m := range planned.Members {
		node := byRef[refOf(m.Ref.Kind, types.NamespacedName{Namespace: view.Parent.Namespace, Name: m.Ref.Name})]
		node.Step = stepOf(m, stages[m.Key.Child], runs[m.Key])
		if idle := m.Object == nil && !node.Step.UnderWay; idle && !isOver(node.State) {
			node.Step.WaitsFor = slices.DeleteFunc(slices.Clone(stages[m.Key.Child].Needs), planned.Met)
		}
		steps = append(steps, node)
	}
	others := slices.DeleteFunc(children, func(n *Node) bool { return n.Step != nil })
	return append(steps, others...)
}

func isOver(state v1alpha1.State) bool {
	return state == v1alpha1.StateSucceeded || state == v1alpha1.StateFailed || state == v1alpha1.StateAborted
}

func stepOf(m plan.Member, stage *declare.Step, run v1alpha1.Run) *Step {
	return &Step{
		Child: m.Key.Child, Item: m.Key.Item, Group: stage.Group, Repeats: stage.Repeats,
		UnderWay:  run.Current != nil && run.Current.Stage != v1alpha1.TryStopping,
		NotBefore: m.NotBefore.UTC(), Place: m.Place,
		LastSuccess: run.LastSuccess.UTC(), FailuresInARow: run.FailuresInARow,
		Failure: strings.TrimSuffix(run.Reason+": "+run.Message, ": "),
	}
}

// isOwedWork reports whether the controller has yet to act for a parent. It may
// have found that it cannot: a kind is not watched, or the history is refused.
func isOwedWork(view *family.View) bool {
	return view.Declared != nil && (view.Declared.Plan().Changed || len(view.Declared.Plan().Actions) > 0)
}

// mayBeRefused reports whether the controller owes a step a write, which the
// server may have refused without leaving any other trace.
func mayBeRefused(view *family.View, node *Node) bool {
	return node.Step != nil && slices.ContainsFunc(view.Declared.Plan().Actions, func(action plan.Action) bool {
		return action.Key == node.Step.key() && (action.Verb == plan.Create || action.Verb == plan.Apply)
	})
}

// suspendedBy expands the parent as resuming would leave it.
func suspendedBy(parent *parentkind.Parent) string {
	source, resumed := parent.Kind.Source, *parent
	resumed.Content, resumed.Declaration = runtime.DeepCopyJSON(parent.Content), parent.Declaration.DeepCopy()
	resumed.Declaration.Suspend = false
	unstructured.RemoveNestedField(resumed.Content, "metadata", "annotations", v1alpha1.AnnotationSuspend)
	switch expansion, err := family.Expand(&resumed); {
	case err != nil || !expansion.Suspended:
		return ""
	case source == nil:
		return "its spec.suspendWhen"
	case source.Spec.Suspend:
		return "the spec.suspend of ParentKind " + source.Name
	}
	return "the spec.suspendWhen of ParentKind " + source.Name + ": " + source.Spec.SuspendWhen
}
