package inspect

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/decide"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/plan"
	"brood.dev/brood/reconcile/internal/problem"
	"brood.dev/brood/watch"
)

func (s *Step) key() declare.Key { return declare.Key{Child: s.Child, Item: s.Item} }

// addSteps marks the children that are declared, and puts them first, in the
// order in which they run.
func addSteps(info *ParentInfo, view *family.View, planned *plan.Plan, children []*Node) []*Node {
	expansion := view.Declared.Input.Declared
	if expansion == nil {
		return children
	}
	if info.Suspended = expansion.Suspended; info.Suspended {
		info.SuspendedBy = suspendedBy(view.Parent)
	}
	stages := map[string]*declare.Step{}
	for _, step := range planned.Steps {
		stages[step.Name], info.Graph = step, append(info.Graph, stageOf(step))
	}
	if len(planned.Ledger.Rounds) > 0 {
		info.Round = planned.LatestRound()
	}
	info.RoundRequested, info.NextRound = planned.RoundRequested(), planned.NextRound.UTC()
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
		if idle := m.Object == nil && !node.Step.UnderWay; idle && !node.Over() {
			node.Step.WaitsFor = slices.DeleteFunc(slices.Clone(stages[m.Key.Child].Needs), planned.Met)
		}
		steps = append(steps, node)
	}
	others := slices.DeleteFunc(children, func(n *Node) bool { return n.Step != nil })
	return append(steps, others...)
}

// Named returns the children that a name stands for: a declared child, a group or
// one item. No name stands for all that count.
func (s *Sight) Named(name string) (children []*Node, err error) {
	for _, child := range s.Children {
		if step := child.Step; name == "" && child.Ignored == "" || step != nil && slices.Contains([]string{step.Child, step.Group, step.String()}, name) {
			children = append(children, child)
		}
	}
	if name != "" && len(children) == 0 && !slices.ContainsFunc(s.Family.Graph, func(stage Stage) bool { return stage.Name == name }) {
		return nil, fmt.Errorf("%s has no declared child, group or item %q: see kubectl brood tree", s.Ref, name)
	}
	return children, nil
}

func stageOf(step *declare.Step) Stage {
	stage := Stage{Name: step.Name, IsGroup: step.IsGroup, Group: step.Group, Needs: step.Needs, RunOn: step.RunOn, Approval: step.Approval}
	if !step.IsGroup && len(step.Instances) == 0 {
		stage.State = StateSkipped
	}
	return stage
}

func stepOf(m plan.Member, stage *declare.Step, run v1alpha1.Run) *Step {
	return &Step{
		Child: m.Key.Child, Item: m.Key.Item, Group: stage.Group, Repeats: stage.Repeats,
		UnderWay:       plan.UnderWay(&run),
		AwaitsApproval: m.AwaitsApproval(), Edited: m.Edited,
		NotBefore: m.NotBefore.UTC(), Place: m.Place,
		LastSuccess: run.LastSuccess.UTC(), FailuresInARow: run.FailuresInARow,
		Failure: strings.TrimSuffix(run.Reason+": "+run.Message, ": "),
	}
}

// refusalsOf returns the event that makes the index hold, as rows, the refusals
// that a parent's status lists, and no others.
func refusalsOf(view *family.View) (event index.Event) {
	for row := range view.World.Backoffs(view.Parent.UID) {
		event.Changes = append(event.Changes, watch.Change[index.Row]{Old: row})
	}
	current := view.Previous.ObservedGeneration == view.Parent.ObservedGeneration()
	if view.Declared == nil || view.Declared.Input.Declared == nil || !current {
		return event
	}
	refusals := map[plan.Ref]v1alpha1.ChildStatus{}
	for _, child := range view.Previous.Problems {
		if problem.IsRefusal(child.Reason) {
			refusals[plan.Ref{Kind: schema.GroupKind{Group: child.APIGroup, Kind: child.Kind}, Name: child.Name}] = child
		}
	}
	if len(refusals) == 0 {
		return event
	}
	tries := map[declare.Key]int32{}
	for _, run := range view.Declared.Input.Ledger.Runs {
		tries[declare.Key{Child: run.Child, Item: run.Item}] = run.Tries
	}
	// Only a plan has the instances of a step that reads steps or round.
	for _, step := range decide.Plan(view).Steps {
		for _, in := range step.Instances {
			if refusal, ok := refusals[plan.Ref{Kind: in.Kind.GroupKind(), Name: in.Name(tries[in.Key] + 1)}]; ok {
				event.Changes = append(event.Changes, watch.Change[index.Row]{New: &index.Backoff{
					Parent: view.Parent.UID, Subject: index.Subject{Child: in.Child, Item: in.Item}, Digest: in.Digest,
					Until: view.World.Now.Add(time.Second), Reason: refusal.Reason, Message: refusal.Message,
				}})
			}
		}
	}
	return event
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
