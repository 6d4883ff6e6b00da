package inspect

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/kube"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/watch"
)

// Right is one verb on one resource, which may have a subresource after a slash.
type Right struct {
	Group, Resource, Verb string
	// ClusterScoped says that no Role can grant it.
	ClusterScoped bool
}

// Needs is what a Brood must be allowed for one ParentKind.
type Needs struct {
	// Rights may repeat.
	Rights []Right
	// Notes tell where the rights are wider or narrower than one would expect.
	Notes []string
}

// Setting is how the Brood in question runs.
type Setting struct {
	// ChildKinds is its --child-kinds.
	ChildKinds []string
	// FromFile says that it has its ParentKinds from --config.
	FromFile bool
	// Find returns the resource of a kind, in any of the spellings that users
	// write, at a version that may be empty.
	Find func(spelling, version string) (watch.Resource, error)
}

var control = []string{"create", "patch", "delete"}

// links are the controllers through which a Pod descends from a workload. Where
// one is not watched it is read, or the Pod would count beside its workload.
var links = map[schema.GroupKind]watch.Resource{
	{Group: "apps", Kind: "Deployment"}: {Group: "apps", Plural: "replicasets", Namespaced: true},
	{Group: "batch", Kind: "CronJob"}:   {Group: "batch", Plural: "jobs", Namespaced: true},
}

// NeedsOf returns all that a Brood needs to serve a ParentKind that has passed
// [CheckParentKind], but for its Lease.
func NeedsOf(source *v1alpha1.ParentKind, setting Setting) (Needs, error) {
	program, err := parentkind.Compile(source)
	if err != nil {
		return Needs{}, err
	}
	spec := source.Spec
	kind := schema.FromAPIVersionAndKind(spec.Parent.APIVersion, spec.Parent.Kind)
	parent, err := setting.Find(kind.GroupKind().String(), kind.Version)
	if err != nil {
		return Needs{}, fmt.Errorf("spec.parent: %w", err)
	}

	var n Needs
	n.addOwn(setting.FromFile)
	n.addParent(parent, &spec)
	if spec.Hook != nil {
		n.noteHook(spec.Hook)
	}
	if err := n.addWatched(program, setting); err != nil {
		return Needs{}, err
	}
	return n, n.addDeclared(program, setting)
}

// noteHook tells of the rights that cannot be known, or that a role for a whole kind would overstate.
func (n *Needs) noteHook(hook *v1alpha1.Hook) {
	if hook.Customize != nil {
		n.Notes = append(n.Notes, "its customize hook chooses the related kinds: also grant list and watch on each that it can name")
	}
	for _, endpoint := range parentkind.Endpoints(hook) {
		for _, ref := range parentkind.References(endpoint) {
			note := fmt.Sprintf("its hook has credentials: also grant list on the %s %s, by a Role in the namespace %s", cmp.Or(ref.Kind, "Secret"), ref.Name, ref.Namespace)
			if !slices.Contains(n.Notes, note) {
				n.Notes = append(n.Notes, note)
			}
		}
	}
}

func (n *Needs) add(resource watch.Resource, subresource string, verbs ...string) {
	for _, verb := range verbs {
		n.Rights = append(n.Rights, Right{resource.Group, resource.Plural + subresource, verb, !resource.Namespaced})
	}
}

func (n *Needs) addRead(resource watch.Resource) {
	if n.add(resource, "", "list", "watch"); kube.ReadByGet(resource) {
		n.add(resource, "", "get")
	}
}

func own(plural string, namespaced bool) watch.Resource {
	return watch.Resource{Group: v1alpha1.GroupVersion.Group, Plural: plural, Namespaced: namespaced}
}

// addOwn adds what every Brood needs.
func (n *Needs) addOwn(fromFile bool) {
	n.add(watch.Resource{Plural: "events", Namespaced: true}, "", "create", "patch")
	n.addRead(own("parents", true))
	n.add(own("parents", true), "/status", "patch")
	n.addRead(own("runhistories", true))
	if !fromFile {
		for _, plural := range []string{"parentkinds", "healthrules"} {
			n.addRead(own(plural, false))
			n.add(own(plural, false), "/status", "patch")
		}
	}
}

func (n *Needs) addParent(parent watch.Resource, spec *v1alpha1.ParentKindSpec) {
	n.addRead(parent)
	if parent.HasStatus {
		n.add(parent, "/status", "patch")
	} else {
		n.add(parent, "", "patch")
		n.Notes = append(n.Notes, fmt.Sprintf("%s has no status subresource, so the right to write its status covers its spec too", parent.GroupKind()))
	}
	if len(spec.Children) > 0 || spec.Hook != nil {
		// For owner references that block deletion, where the server checks them.
		n.add(parent, "/finalizers", "update")
	}
	if spec.Hook != nil && spec.Hook.Finalize != nil {
		n.add(parent, "", "patch")
	}
	if parent.Namespaced && (len(spec.Children) > 0 || spec.KeepResult) {
		n.add(own("runhistories", true), "", "create", "update")
	}
	if parent.Namespaced && spec.Adopt {
		// For changing a history's owner, where the server checks that.
		n.add(own("runhistories", true), "", "delete")
	}
}

func (n *Needs) addWatched(program *parentkind.Program, setting Setting) error {
	spec := program.Source.Spec
	field, spellings := "spec.childKinds", slices.Clone(spec.ChildKinds)
	if len(spellings) == 0 && spec.Hook != nil {
		return nil
	} else if len(spellings) == 0 {
		field, spellings = "--child-kinds", slices.Clone(setting.ChildKinds)
	}
	if len(spellings) == 0 {
		n.addRead(watch.Resource{Group: "*", Plural: "*", Namespaced: true})
		n.Notes = append(n.Notes, "it has no spec.childKinds, so Brood must read every kind, Secrets included: list them to narrow this")
		return nil
	}

	listed := len(spellings)
	for _, kind := range program.Workflow.Kinds() {
		spellings = append(spellings, kind.String())
	}
	watched := map[schema.GroupKind]bool{}
	for i, spelling := range spellings {
		if i == listed {
			field = "spec.children"
		}
		child, err := setting.Find(spelling, "")
		if err != nil {
			return fmt.Errorf("%s: %w", field, err)
		}
		if i >= listed && len(spec.ChildKinds) == 0 && !watched[child.GroupKind()] {
			n.Notes = append(n.Notes, fmt.Sprintf("its children need %s, which Brood does not watch: add it to --child-kinds", child.GroupKind()))
		}
		watched[child.GroupKind()] = true
		if n.addRead(child); spec.Hook != nil && i < listed {
			n.add(child, "", control...)
		}
		if spec.Hook == nil {
			n.addCauses(child)
		}
	}
	for workload, link := range links {
		if watched[workload] && watched[declare.PodKind] {
			n.add(link, "", "get")
		}
	}
	return nil
}

// addCauses adds what tells why a child is in trouble. A hook is told nothing of that.
func (n *Needs) addCauses(child watch.Resource) {
	for _, kind := range family.KindsThatExplain(child.GroupKind()) {
		if child.Namespaced || kind == index.EventKind {
			n.add(watch.GuessResource(kind.WithVersion("v1")), "", "list", "watch")
		}
	}
}

func (n *Needs) addDeclared(program *parentkind.Program, setting Setting) error {
	for _, declared := range program.Source.Spec.Children {
		kind := program.Workflow.KindOf(declared.Name)
		if kind.Empty() {
			n.Notes = append(n.Notes, fmt.Sprintf(
				"an expression chooses the kind of the child %s: also grant list, watch, create, patch and delete on each kind that it can give", declared.Name))
			continue
		}
		child, err := setting.Find(kind.String(), "")
		if err != nil {
			return fmt.Errorf("the child %s: %w", declared.Name, err)
		}
		if err := checkDeclared([]watch.Resource{child}, child.GroupVersionKind()); err != nil {
			return err
		}
		n.add(child, "", control...)
	}
	return nil
}
