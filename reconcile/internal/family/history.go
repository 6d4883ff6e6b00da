package family

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/parentkind"
)

// HistoryKind is the kind RunHistory.
var HistoryKind = v1alpha1.GroupVersion.WithKind("RunHistory")

// HistoryName returns where a parent's RunHistory is, unless it has adopted one.
func HistoryName(parent *index.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: parent.Namespace, Name: declare.HistoryName(parent.Name, parent.UID)}
}

// NewHistory returns the empty RunHistory of a parent.
func NewHistory(parent *parentkind.Parent) *v1alpha1.RunHistory {
	name, resource := HistoryName(parent.Object), parent.Kind.Resource
	created := (&unstructured.Unstructured{Object: parent.Content}).GetCreationTimestamp()
	return &v1alpha1.RunHistory{
		TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: HistoryKind.Kind},
		ObjectMeta: metav1.ObjectMeta{
			Namespace: name.Namespace, Name: name.Name,
			Labels: map[string]string{v1alpha1.LabelHistoryOf: string(parent.UID)},
			OwnerReferences: []metav1.OwnerReference{{
				APIVersion: resource.APIVersion(), Kind: resource.Kind, Name: parent.Name, UID: parent.UID, Controller: new(true),
			}},
		},
		FormatVersion: v1alpha1.HistoryFormatVersion,
		Parent: &v1alpha1.HistoryParent{
			APIGroup: resource.Group, Kind: resource.Kind, Name: parent.Name, FirstUID: parent.UID, CreatedAt: v1alpha1.Timestamp{Time: created.UTC()},
		},
	}
}

// ReadHistory decodes a RunHistory of a format that this release knows.
func ReadHistory(row *index.Object) (*v1alpha1.RunHistory, error) {
	history := &v1alpha1.RunHistory{}
	err := row.Decode(history)
	if history.FormatVersion != v1alpha1.HistoryFormatVersion && history.FormatVersion != v1alpha1.HistoryFormatRounds {
		err = fmt.Errorf("its formatVersion is %d, and this release of Brood knows only %d and %d",
			history.FormatVersion, v1alpha1.HistoryFormatVersion, v1alpha1.HistoryFormatRounds)
	}
	if err != nil {
		return nil, fmt.Errorf("RunHistory %s cannot be read, so nothing is started: %w", row.Name, err)
	}
	return history, nil
}
