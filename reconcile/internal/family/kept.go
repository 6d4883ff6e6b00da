package family

import (
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/rollup"
)

// kept returns the final summary that keepResult may hold on to.
func (v *View) kept() (v1alpha1.Summary, bool) {
	if !v.Parent.Kind.KeepsResultInHistory() {
		return v.previous.Summary, v.Parent.KeepResult && rollup.Final(v.previous.Phase) && v.previous.ObservedGeneration == v.Parent.Generation
	}
	if v.Declared == nil || v.Declared.History == nil || v.Declared.History.Result == nil {
		return v1alpha1.Summary{}, false
	}
	result := v.Declared.History.Result
	return result.Summary, result.SpecDigest == declare.SpecDigest(v.Parent.Content)
}

// ResultToKeep returns what the parent's history must hold before a report is
// written, which is nil for one that is not final. It is false if the history
// is to stay as it is.
func (v *View) ResultToKeep(report parentkind.Report) (*v1alpha1.KeptResult, bool) {
	if v.Declared == nil || v.Declared.Unreadable || v.Blind != nil || v.Parent.Deleting {
		return nil, false
	}
	if !v.Parent.Kind.KeepsResultInHistory() || !rollup.Final(report.Phase) {
		return nil, true
	}
	return &v1alpha1.KeptResult{SpecDigest: declare.SpecDigest(v.Parent.Content), Summary: report.Summary}, true
}
