package decide

import (
	"k8s.io/apimachinery/pkg/api/equality"

	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/rollup"
)

// kept returns the final summary that keepResult may hold on to.
func kept(v *family.View) (v1alpha1.Summary, bool) {
	if !v.Parent.Kind.KeepsResultInHistory() {
		return v.Previous.Summary, v.Parent.KeepResult && rollup.Final(v.Previous.Phase) && v.Previous.ObservedGeneration == v.Parent.Generation
	}
	if v.Declared == nil || v.Declared.History == nil || v.Declared.History.Result == nil {
		return v1alpha1.Summary{}, false
	}
	result := v.Declared.History.Result
	return result.Summary, result.SpecDigest == declare.SpecDigest(v.Parent.Content)
}

// keepResult puts a final report in the history, and takes out one that no
// longer holds. It is false if the status must wait for that.
func (d *Decision) keepResult(v *family.View) bool {
	if v.Declared == nil || v.Declared.Unreadable || v.Blind != nil || v.Parent.Deleting {
		return true
	}
	var stored, result *v1alpha1.KeptResult
	if v.Declared.History != nil {
		stored = v.Declared.History.Result
	}
	if v.Parent.Kind.KeepsResultInHistory() && rollup.Final(d.Report.Phase) {
		result = &v1alpha1.KeptResult{SpecDigest: declare.SpecDigest(v.Parent.Content), Summary: d.Report.Summary}
	}
	if equality.Semantic.DeepEqual(stored, result) {
		return true
	}
	d.KeepsResult = true
	return d.editHistory(v, func(history *v1alpha1.RunHistory) { history.Result = result })
}
