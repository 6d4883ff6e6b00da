package family

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/parentkind"
)

// A history is named after its first parent's name and UID, and keeps that name
// when it is adopted. So a parent's own is among the few whose names start as its would.

// MayBeHistoryOf reports whether some parent of the given name could have made a history's name.
func MayBeHistoryOf(parent, history string) bool {
	return strings.HasPrefix(history, declare.HistoryPrefix(parent)) && len(history) == len(declare.HistoryName(parent, ""))
}

func (w World) namesakes(parent *index.Object) iter.Seq[*index.Object] {
	return func(yield func(*index.Object) bool) {
		length := len(declare.HistoryName(parent.Name, ""))
		for row := range w.ObjectsWithPrefix(HistoryKind.GroupKind(), parent.Namespace, declare.HistoryPrefix(parent.Name)) {
			if len(row.Name) == length && !yield(row) {
				return
			}
		}
	}
}

// storedHistory returns the history that a parent has adopted, or else the one that it has made, or nil.
func (w World) storedHistory(parent *index.Object) (own *index.Object) {
	name := HistoryName(parent).Name
	for row := range w.namesakes(parent) {
		if row.Name == name {
			own = row
		} else if row.Labels[v1alpha1.LabelHistoryOf] == string(parent.UID) && firstUID(parent.Name, headOf(row)) != "" {
			return row
		}
	}
	return own
}

// headOf decodes all of a history but its ledger and its result.
func headOf(row *index.Object) *v1alpha1.RunHistory {
	var head struct {
		Metadata metav1.ObjectMeta       `json:"metadata"`
		Parent   *v1alpha1.HistoryParent `json:"parent"`
	}
	_ = row.Decode(&head) // what does not decode is nobody's
	return &v1alpha1.RunHistory{ObjectMeta: head.Metadata, Parent: head.Parent}
}

// firstUID is empty unless the history's name bears it out, since users may edit all else.
func firstUID(parent string, history *v1alpha1.RunHistory) types.UID {
	if history == nil || history.Parent == nil || history.Name != declare.HistoryName(parent, history.Parent.FirstUID) {
		return ""
	}
	return history.Parent.FirstUID
}

// started reports whether a history tells of any try.
func started(history *v1alpha1.RunHistory) bool {
	return history != nil && slices.ContainsFunc(history.Runs, func(run v1alpha1.Run) bool { return run.Tries > 0 || run.Current != nil })
}

// findOrphan looks for the history to adopt. A parent that has one of its own
// gives that up only if it has started nothing yet.
func (d *Declared) findOrphan(w World, parent *parentkind.Parent) {
	if !d.Input.Adopt || d.Input.Seed != parent.UID || d.Unreadable || started(d.History) {
		return
	}
	for row := range w.namesakes(parent.Object) {
		if orphanOf(parent.Kind, row) != parent.Name || row.Name == HistoryName(parent.Object).Name {
			continue
		}
		history, err := ReadHistory(row)
		if err != nil {
			d.Err, d.Unreadable, d.Input.Declared, d.Orphan = err, true, nil, nil
			return
		}
		if d.Orphan == nil || compareOrphans(history, d.Orphan) > 0 {
			d.Orphan = history
		}
	}
}

// compareOrphans puts the history to adopt last. A restore dates histories in the
// order in which it brings them, and may bring an empty one that was given up.
func compareOrphans(a, b *v1alpha1.RunHistory) int {
	return cmp.Or(
		compareBools(started(a), started(b)),
		a.Parent.CreatedAt.Compare(b.Parent.CreatedAt.Time),
		a.CreationTimestamp.Compare(b.CreationTimestamp.Time),
	)
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// orphanOf returns the name of the parent of a kind that could adopt a history, or "".
func orphanOf(kind *parentkind.Kind, row *index.Object) string {
	head := headOf(row)
	if p := head.Parent; p != nil && len(head.OwnerReferences) == 0 && !row.Deleting &&
		p.APIGroup == kind.Resource.Group && p.Kind == kind.Resource.Kind && firstUID(p.Name, head) != "" {
		return p.Name
	}
	return ""
}

// Adopted returns a copy of a history as a parent's own.
func Adopted(history *v1alpha1.RunHistory, parent *parentkind.Parent) *v1alpha1.RunHistory {
	adopted, fresh := *history, NewHistory(parent)
	adopted.OwnerReferences, adopted.Labels = fresh.OwnerReferences, labels.Merge(history.Labels, fresh.Labels)
	adopted.Parent = fresh.Parent
	adopted.Parent.FirstUID = history.Parent.FirstUID
	return &adopted
}
