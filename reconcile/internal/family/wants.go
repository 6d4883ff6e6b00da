package family

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/watch"
)

// MaxSelectedRows bounds the rows that are kept for one namespace's selectors.
const MaxSelectedRows = 50_000

// ViewRole is the source that says which kinds a Parent's selector covers.
var ViewRole = watch.Source{Kind: schema.GroupKind{Group: "rbac.authorization.k8s.io", Kind: "ClusterRole"}, Version: "v1", Use: index.ForViewRole}

// Wants is what a view needs of the sources that are opened on demand. Whoever
// takes a view hands these to package demand, and takes another when told to.
type Wants struct {
	// Sources must be open.
	Sources []watch.Source
	// Subjects are the places in those sources that the view has read.
	Subjects []Subject
}

// Subject is the rows that have one term, in the sources of one use and namespace.
type Subject struct {
	Use, Namespace, Term string
}

// anyTerm is a term of every row of a selection.
const anyTerm = "*"

const aboutPrefix = "about "

// About returns the object whose Events the subject is, or "".
func (s Subject) About() types.UID {
	if uid, ok := strings.CutPrefix(s.Term, aboutPrefix); ok {
		return types.UID(uid)
	}
	return ""
}

// SubjectsOf returns the subjects that a row of an on-demand source falls under.
func SubjectsOf(row index.Row) (subjects []Subject) {
	switch row := row.(type) {
	case *index.Warning:
		return []Subject{{index.ForCauses, row.Namespace, aboutPrefix + string(row.About)}}
	case *index.Child:
		use, namespace := row.Parent.Label, row.Parent.Namespace
		if use == index.ForCauses {
			return []Subject{{use, namespace, row.Parent.Value}}
		}
		subjects = append(subjects, Subject{use, namespace, anyTerm})
		for _, term := range row.Terms() {
			subjects = append(subjects, Subject{use, namespace, term})
			if key, _, isLabel := strings.Cut(term, "="); isLabel {
				subjects = append(subjects, Subject{use, namespace, key})
			}
		}
	}
	return subjects
}

func (w *Wants) open(source watch.Source) {
	if !slices.Contains(w.Sources, source) {
		w.Sources = append(w.Sources, source)
	}
}

func (w *Wants) follow(use, namespace, term string) {
	w.Subjects = append(w.Subjects, Subject{use, namespace, term})
}

// opened returns the state of a source. One that is not open has only just begun to list.
func (w World) opened(source watch.Source) *index.Opened {
	return cmp.Or(w.Opened(source), &index.Opened{Gap: index.Gap{Source: source, State: watch.Listing, Since: w.Now}})
}

// Filling reports whether some wanted source has yet to end its first list, well or badly.
func (w World) Filling(wants Wants) bool {
	return slices.ContainsFunc(wants.Sources, func(source watch.Source) bool {
		opened := w.opened(source)
		return opened.State == watch.Listing && w.patienceLeft(&opened.Gap) > 0
	})
}

// Unseen returns what keeps selections from being complete, or nil. A kind that
// is forbidden does so only if it is needed, as for children that have a label.
func (w World) Unseen(wants Wants, needed func(schema.GroupKind) bool) (worst *Blindness) {
	for _, source := range wants.Sources {
		if !index.IsSelection(source.Use) {
			continue
		}
		switch opened := w.opened(source); {
		case opened.State == watch.OverLimit:
			return &Blindness{What: "namespace " + source.Namespace, Cause: fmt.Sprintf(
				"it has more than %d objects of the kinds that selectors cover: label the children instead, or narrow childKinds or Brood's --selector-kinds", MaxSelectedRows)}
		case opened.State == watch.Live, opened.State == watch.Forbidden && !needed(source.Kind):
		case worst == nil || opened.Since.Before(worst.Since):
			worst = blindTo(source.Kind, &opened.Gap)
		}
	}
	return worst
}
