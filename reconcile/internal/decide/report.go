package decide

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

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
	members := counted(v, planned)
	report := parentkind.Report{Summary: rollup.Summarize(members, expectation(v.Parent)), Members: members}
	result, keeping := kept(v)
	if v.Blind != nil {
		return blindReport(v, report), !keeping && !v.World.Now.Before(v.Blind.UnknownAt())
	}
	if cycle := v.World.Cycle(v.Parent); cycle != nil {
		return unknown(report, "parents form a cycle, "+strings.Join(cycle, " in ")+": remove one's label"), true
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
	return report, true
}

// counted returns the children that the status counts: each declared instance
// once, whether or not it has an object, and every other member.
func counted(v *family.View, planned *plan.Plan) []rollup.Member {
	if planned == nil {
		return v.Members
	}
	members := make([]rollup.Member, 0, len(planned.Members))
	// These count otherwise than their rows say: by a descendant, or on probation.
	explained := map[types.UID]rollup.Member{}
	for _, m := range v.Members {
		if !planned.Represented[m.Row.UID] {
			members = append(members, m)
		} else if m.State != m.Row.State {
			explained[m.Row.UID] = m
		}
	}
	for _, instance := range planned.Members {
		m := rollup.Member{
			Kind: instance.Ref.Kind, Namespace: v.Parent.Namespace, Name: instance.Ref.Name,
			State: instance.State, Reason: instance.Reason, Message: instance.Message, Nature: instance.Nature, Row: instance.Object,
		}
		if m.Row != nil {
			if cause, ok := explained[m.Row.UID]; ok {
				m.State, m.Reason, m.Message, m.Via = cause.State, cause.Reason, cause.Message, cause.Via
			}
		}
		members = append(members, m)
	}
	return members
}

func expectation(parent *parentkind.Parent) rollup.Expectation {
	expected := rollup.Expectation{MinChildren: 1, Hooked: parent.Kind.Hook() != nil, Selector: parent.Kind.Label + "=" + declare.LabelValue(parent.Name, parent.UID)}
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
