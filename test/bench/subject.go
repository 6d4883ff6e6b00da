package main

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/test/harness"
)

// parentType is a kind of parent, and the label that its children carry.
type parentType struct {
	resource    schema.GroupVersionResource
	kind, label string
}

var (
	builtIn = parentType{v1alpha1.GroupVersion.WithResource("parents"), "Parent", v1alpha1.LabelParent}
	custom  = parentType{
		schema.GroupVersionResource{Group: "bench.example.com", Version: "v1", Resource: "batches"},
		"Batch", v1alpha1.LabelPrefixParentKind + "batches",
	}
)

func (p parentType) object(name string) harness.Object {
	return harness.NewObject(p.resource.GroupVersion().String(), p.kind, name)
}

// subject is a program under measurement.
type subject struct {
	id, title string
	program   string
	parents   parentType
	// listFallback turns streamed lists off.
	listFallback bool
}

// A patch costs the server more or less by the kind's schema, so each kind has a floor.
var (
	floor       = subject{id: "floor", title: "Floor", program: "bench/floor", parents: builtIn}
	typed       = subject{id: "typed", title: "controller-runtime, Pods only", program: "bench/typed", parents: builtIn}
	brood       = subject{id: "brood", title: "Brood, Parent", program: "brood", parents: builtIn}
	broodList   = subject{id: "brood-list", title: "Brood, LIST fallback", program: "brood", parents: builtIn, listFallback: true}
	customFloor = subject{id: "floor-kind", title: "Floor, custom kind", program: "bench/floor", parents: custom}
	broodKind   = subject{id: "brood-kind", title: "Brood, ParentKind", program: "brood", parents: custom}
	subpods     = subject{id: "subpods", title: "`status.subpods`", program: "bench/subpods", parents: custom}

	// Grouped by kind, because a change of kind relabels every child.
	allSubjects = []subject{floor, typed, brood, broodList, customFloor, broodKind, subpods}
)

func (s subject) isBrood() bool { return s.program == brood.program }

func (s subject) floor() subject {
	if s.parents == custom {
		return customFloor
	}
	return floor
}

func subjectIDs() string {
	var ids []string
	for _, s := range allSubjects {
		ids = append(ids, s.id)
	}
	return strings.Join(ids, ",")
}

func parseSubjects(ids string) ([]subject, error) {
	var chosen []subject
	for id := range strings.SplitSeq(ids, ",") {
		i := slices.IndexFunc(allSubjects, func(s subject) bool { return s.id == id })
		if i < 0 {
			return nil, fmt.Errorf("no subject %q: use any of %s", id, subjectIDs())
		}
		chosen = append(chosen, allSubjects[i])
	}
	return chosen, nil
}

// chosen returns those of the subjects that --subjects names.
func (o options) chosen(subjects ...subject) []subject {
	return slices.DeleteFunc(slices.Clone(subjects), func(s subject) bool { return !slices.Contains(o.subjects, s) })
}

// interleave returns the order of runs. Every other round goes backwards, so
// that a machine that drifts favours nobody.
func interleave(subjects []subject, rounds int) []subject {
	var order []subject
	subjects = slices.Clone(subjects)
	for range rounds {
		order = append(order, subjects...)
		slices.Reverse(subjects)
	}
	return order
}
