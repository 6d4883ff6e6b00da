package decide

import (
	"slices"
	"strings"

	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/api/v1alpha1"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/family"
	"brood.dev/brood/reconcile/internal/parentkind"
	"brood.dev/brood/reconcile/internal/plan"
	"brood.dev/brood/reconcile/internal/rollup"
)

// Report sums a family up, given its plan. It is false while the status must stay as it is.
func Report(v *family.View, planned *plan.Plan) (parentkind.Report, bool) {
	members, wake := Members(v, planned)
	if slices.ContainsFunc(members, rollup.Member.Ignored) {
		members = slices.DeleteFunc(slices.Clone(members), rollup.Member.Ignored)
	}
	report := parentkind.Report{Summary: rollup.Summarize(members, expectation(v.Parent)), Members: members, Family: v.Family, Wake: wake}
	result, keeping := kept(v)
	if v.Blind != nil {
		return blindReport(v, report), !keeping && !v.World.Now.Before(v.Blind.UnknownAt())
	}
	if cycle := v.Cycle(); cycle != nil {
		return unknown(report, "parents form a cycle, "+strings.Join(cycle, " in ")+": remove one's label, or narrow its selector"), true
	}
	if v.Parent.Invalid != nil {
		return unknown(report, v.Parent.Invalid.Error()), true
	}
	if planned != nil {
		if v.Declared.Err != nil {
			return unknown(report, v.Declared.Err.Error()), true
		}
		report.Summary = planned.Summarize(report.Summary)
		keeping = keeping && !planned.RoundUnderWay() && !planned.RoundRequested() && planned.NextRound.IsZero()
	}
	if keeping && rollup.CleanedUp(result, report.Summary, members) {
		report.Summary = result
	}
	return report, v.AwaitsCauses().IsZero()
}

func expectation(parent *parentkind.Parent) rollup.Expectation {
	expected := rollup.Expectation{MinChildren: 1, Selection: parent.Selection(), Hooked: parent.Kind.Hook() != nil, Selector: parent.Kind.Label + "=" + declare.LabelValue(parent.Name, parent.UID)}
	if parent.MinChildren != nil {
		expected.MinChildren = *parent.MinChildren
	} else if len(parent.Declaration.Children) > 0 {
		expected.MinChildren = 0
	}
	return expected
}

// blindReport keeps the figures of the last status, since the index may never
// have seen the children that they count.
func blindReport(v *family.View, report parentkind.Report) parentkind.Report {
	if v.HasPrevious {
		kinds := slices.Concat(v.Previous.Kinds, report.Kinds)
		slices.Sort(kinds)
		report.Summary = v.Previous.Summary
		report.Kinds = slices.Compact(kinds)
	}
	report.Uncounted = true
	return unknown(report, v.Blind.Err().Error())
}

func unknown(report parentkind.Report, message string) parentkind.Report {
	report.Phase, report.Message = v1alpha1.StateUnknown, health.Clip(message)
	return report
}
