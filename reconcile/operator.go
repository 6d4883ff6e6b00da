package reconcile

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/rest"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/rollup"
)

// Operator keeps the status of one kind by a function of yours. It needs none
// of Brood's CRDs.
//
// P is any type that the parent's JSON decodes into, and S is the status. Brood
// owns the fields of status that S has, and leaves the others to their writers;
// if S is a map, it owns them all.
type Operator[P, S any] struct {
	// APIVersion and Kind name the parents' kind.
	APIVersion, Kind string
	// Label is the key of the label in which a child holds its parent's name or UID.
	// It may be left out if Selector or Owned is set.
	Label string
	// Selector and Owned make children of the objects that meet all of the two that
	// are set, beside those with the label. Both need ChildKinds.
	//
	// Selector is a CEL expression over parent, such as parent.spec.selector, that
	// gives a LabelSelector or a map of labels. While it fails or gives an empty one,
	// that parent's status stays as it is. Owned asks for an owner reference to the parent.
	Selector string
	Owned    bool
	// ChildKinds lists the kinds to watch. While one of them cannot be read, no
	// status is written. The default is that of [Options].
	ChildKinds []string
	// ChildNamespaces lists the namespaces, other than a parent's own, whose
	// objects may be children; "*" is all of them.
	ChildNamespaces []string
	// KeepObjects keeps whole children in memory, for [Child.Decode].
	KeepObjects bool

	// Status is called when a parent or one of its children has changed, with
	// all the children from one snapshot. It is never called twice at once for
	// one parent. After an error or a panic that parent's status stays as it is,
	// an Event says why, and the call is retried with backoff.
	Status func(ctx context.Context, parent *P, children []Child) (Result[S], error)
}

// Result is what an [Operator]'s function decides.
type Result[S any] struct {
	// Status is written if it differs from the one that the parent has.
	Status S
	// After, if positive, asks for another call then, though nothing changes.
	After time.Duration
}

// Child is an object that counts for a parent.
type Child struct {
	v1alpha1.ChildStatus
	// Since is when its state began, or zero if nothing tells. It is the same after a restart.
	Since time.Time `json:"-"`
	// Descendants are the objects of ChildKinds that it controls, at any depth.
	Descendants []Child `json:"-"`

	object []byte
}

// Decode fills a struct or a map with the whole child. Of a Secret there is
// only the metadata.
func (c Child) Decode(into any) error {
	if c.object == nil {
		return fmt.Errorf("%s/%s was not kept whole: set Operator.KeepObjects", c.Kind, c.Name)
	}
	return utiljson.Unmarshal(c.object, into)
}

// Run serves the kind until ctx ends. It returns once its goroutines have ended,
// with an error if it could not start or lost its Lease.
func (o Operator[P, S]) Run(ctx context.Context, config *rest.Config, options Options) error {
	if o.APIVersion == "" || o.Kind == "" || o.Label == "" && o.Selector == "" && !o.Owned || o.Status == nil {
		return errors.New("the Operator is incomplete: set its APIVersion, Kind, Label and Status")
	}
	settings := options.engine()
	settings.Standalone, settings.KeepJSON, settings.Function = true, o.KeepObjects, o.decide
	settings.ParentKinds = []v1alpha1.ParentKind{{
		ObjectMeta: metav1.ObjectMeta{Name: strings.ToLower(o.Kind)},
		Spec: v1alpha1.ParentKindSpec{
			Parent: v1alpha1.TypeReference{APIVersion: o.APIVersion, Kind: o.Kind},
			Label:  o.Label, ChildKinds: o.ChildKinds, ChildNamespaces: o.ChildNamespaces, Owned: o.Owned,
		},
	}}
	if o.Selector != "" {
		template, err := utiljson.Marshal("${= " + o.Selector + " }")
		if err != nil {
			return err
		}
		settings.ParentKinds[0].Spec.Selector = &runtime.RawExtension{Raw: template}
	}
	return run(ctx, config, options, settings)
}

func (o Operator[P, S]) decide(ctx context.Context, view *family.View) (map[string]any, time.Duration, error) {
	parent := new(P)
	if err := view.Parent.Decode(parent); err != nil {
		return nil, 0, fmt.Errorf("it does not decode into %T: %w", *parent, err)
	}
	result, err := o.Status(ctx, parent, childrenOf(view.Members, view.Parent.Entries(view.Family, view.World.Now)))
	if err != nil {
		return nil, 0, err
	}
	observed, _ := view.Parent.Observed()
	status, err := overlay(observed, result.Status)
	return status, result.After, err
}

func childrenOf(members []rollup.Member, entries *parentkind.Entries) []Child {
	made := map[types.UID]*Child{}
	var list func([]rollup.Member) []Child
	list = func(members []rollup.Member) []Child {
		children := make([]Child, len(members))
		for i, m := range members {
			// One that is deep down is among the descendants of all above it.
			if made[m.Row.UID] == nil {
				child := &Child{ChildStatus: m.Status(), object: m.Row.JSON}
				if made[m.Row.UID] = child; m.Since != 0 {
					child.Since = time.Unix(m.Since, 0).UTC()
				}
				child.Descendants = list(entries.Descendants(m))
			}
			children[i] = *made[m.Row.UID]
		}
		return children
	}
	return list(members)
}

// overlay returns the observed status with the fields of S replaced. Which of
// the observed fields S has is learnt by passing them through it.
func overlay[S any](observed map[string]any, desired S) (map[string]any, error) {
	var fields, owned map[string]any
	size, err := convert(desired, &fields)
	if err != nil {
		return nil, fmt.Errorf("the status, a %T, must encode as a JSON object: %w", desired, err)
	}
	if size > parentkind.MaxStatusBytes {
		return nil, fmt.Errorf("the status has %d bytes, over the limit of 16 KiB: sum the children up rather than list them", size)
	}
	var old S
	_, _ = convert(observed, &old) // a field of another type is skipped, and overwritten when S sets it
	if _, err := convert(old, &owned); err != nil {
		return nil, err
	}
	status := make(map[string]any, len(observed))
	maps.Copy(status, observed)
	for name := range owned {
		delete(status, name)
	}
	maps.Copy(status, fields)
	return status, nil
}

func convert(from, into any) (size int, err error) {
	encoded, err := utiljson.Marshal(from)
	if err != nil {
		return 0, err
	}
	return len(encoded), utiljson.Unmarshal(encoded, into)
}
