package family

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/index/fieldset"
	"brood.dev/brood/index/health"
	"brood.dev/brood/reconcile/internal/declare"
	"brood.dev/brood/reconcile/internal/expr"
	"brood.dev/brood/reconcile/internal/rollup"
)

// Reading is what a parent's expressions make of its family.
type Reading struct {
	// Unasked are the children that Brood created, and whose annotation does not
	// list the fields that are now read of them.
	Unasked []Unasked
	// ReadErr names the first child for which an override fails, or whose fields are too large.
	ReadErr error
}

// Unasked is a child, and the annotation that it should have.
type Unasked struct {
	Row    *index.Child
	Fields string
}

// override gives the members the parent's last word on them, and the planner
// the same as their rows' verdicts.
func (v *View) override() {
	clock, entries := &expr.Clock{Now: v.World.Now}, v.Parent.Entries(v.Family, v.World.Now)
	overridden := map[types.UID]*rollup.Member{}
	anyTooLarge := slices.ContainsFunc(v.Others, func(other rollup.Other) bool { return v.tooLarge(other.Row) })
	for i, m := range v.Members {
		withheld, err := v.checkFields(m.Row)
		if withheld == nil && anyTooLarge {
			withheld, err = v.checkDescendants(entries.Descendants(m))
		}
		switch {
		case hasOwnResult(m.Row):
		case withheld != nil:
			m = m.Overridden(*withheld)
		default:
			m, err = entries.Override(m, clock)
		}
		if v.Members[i], v.ReadErr = m, cmp.Or(v.ReadErr, err); m.Override != nil && v.Declared != nil {
			overridden[m.Row.UID] = &v.Members[i]
		}
	}
	v.Expires = Earliest(v.Expires, clock.Wake)
	if len(overridden) > 0 {
		v.Declared.override(overridden)
	}
}

// override gives the planner's rows the verdicts of their members. The verdict of
// an expectation stands, since the override has seen the object before its update.
func (d *Declared) override(members map[types.UID]*rollup.Member) {
	for i, row := range d.Input.Objects {
		switch m := members[row.UID]; {
		case m == nil:
		case row.Verdict == m.Row.Verdict:
			judged := *row
			judged.Verdict = m.Verdict()
			d.Input.Objects[i] = &judged
		case m.State == health.Ready, m.State == health.Succeeded:
			*m = m.Overridden(rollup.Override{State: row.State, Reason: row.Reason, Message: row.Message})
		}
	}
}

// hasOwnResult is true of a declared Job or Pod, whose exit nothing may overrule.
func hasOwnResult(row *index.Child) bool {
	kind := row.Resource.GroupKind()
	return row.Declared != nil && row.Declared.Try > 0 && (kind == declare.JobKind || kind == declare.PodKind)
}

// checkFields withholds the verdict on a child whose row lacks fields that
// expressions read. To go on without them could start a dependant too early.
func (v *View) checkFields(row *index.Child) (*rollup.Override, error) {
	if v.Declared != nil && v.Declared.Input.Declared != nil && v.Parent.Created(row) && !hasOwnResult(row) {
		fields, kept := v.fieldsToAsk(row).String(), cmp.Or(row.Kept, &index.Kept{})
		if kept.Asked != index.FieldsDigest(fields) {
			v.Unasked = append(v.Unasked, Unasked{row, fields})
		}
		if fields != "" && (kept.Asked != index.FieldsDigest(fields) || kept.JSON == "" && !kept.TooLarge) {
			return &rollup.Override{State: health.Pending, Reason: "ReadingFields", Message: "waiting for the fields that expressions read"}, nil
		}
	}
	if v.tooLarge(row) {
		return &rollup.Override{State: health.Unknown, Reason: "FieldsTooLarge", Message: tooLargeMessage}, tooLargeError(row)
	}
	return nil, nil
}

// checkDescendants withholds the verdict on a child if a descendant's fields are
// too large. An override would take them for missing, and so find no fault.
func (v *View) checkDescendants(descendants []rollup.Member) (*rollup.Override, error) {
	for _, below := range descendants {
		if v.tooLarge(below.Row) {
			err := tooLargeError(below.Row)
			return &rollup.Override{State: health.Unknown, Reason: "FieldsTooLarge", Message: err.Error()}, err
		}
	}
	return nil, nil
}

// fieldsToAsk returns what is read of a declared child by expressions that the
// watches know nothing of: a Parent's overrides, and other steps.
func (v *View) fieldsToAsk(row *index.Child) *fieldset.Set {
	fields := v.Declared.Input.Declared.FieldsOf(row.Declared.Child)
	if v.Parent.Kind.Source == nil {
		fields = fieldset.Union(fields, v.Parent.Overrides.FieldsOf(row.Resource.GroupKind()))
	}
	return fields
}

// tooLarge passes over a row whose fields were kept only for another parent.
func (v *View) tooLarge(row *index.Child) bool {
	return row.Kept != nil && row.Kept.TooLarge &&
		(row.Kept.Asked != "" && v.Parent.Created(row) || v.Parent.Kind.FieldsOf(row.Resource.GroupKind()) != nil)
}

var tooLargeMessage = fmt.Sprintf("the fields that expressions read of it pass the limit of %d KiB: name smaller ones", index.MaxKeptBytes>>10)

func tooLargeError(row *index.Child) error {
	return fmt.Errorf("%s/%s: %s", row.Resource.Kind, row.Name, tooLargeMessage)
}

// withFetched gives rows the fields that were read of their present version.
func (w World) withFetched(parent types.UID, rows []*index.Child) []*index.Child {
	fetched := w.Fetched(parent)
	for i, row := range rows {
		if kept, ok := fetched[row.UID]; ok && row.Kept != nil && kept.Unread == row.Kept.Unread && kept.Asked == row.Kept.Asked {
			rows[i] = new(*row)
			rows[i].Kept = &kept
		}
	}
	return rows
}
