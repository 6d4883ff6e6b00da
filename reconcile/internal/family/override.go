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
	"brood.dev/brood/reconcile/internal/parentkind"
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

// Overrider gives members the parent's last word on them. It is not safe for concurrent use.
type Overrider struct {
	// Clock says when an override is next to be asked.
	Clock *expr.Clock

	view        *View
	entries     *parentkind.Entries
	anyTooLarge bool
	unasked     []Unasked
}

// Overrider returns the one way to apply the parent's overrides.
func (v *View) Overrider() *Overrider {
	return &Overrider{
		Clock: &expr.Clock{Now: v.World.Now}, view: v, entries: v.Parent.Entries(v.Family, v.World.Now),
		anyTooLarge: slices.ContainsFunc(v.Others, func(other rollup.Other) bool { return v.tooLarge(other.Row) }),
	}
}

// Override returns a member as it counts. No override sees an object whose fields are incomplete.
func (o *Overrider) Override(m rollup.Member) (rollup.Member, error) {
	row := cmp.Or(m.Row, m.Latest)
	if row == nil {
		return o.entries.Override(m, o.Clock)
	}
	withheld, err := o.checkFields(row)
	if withheld == nil && o.anyTooLarge {
		withheld, err = o.view.checkDescendants(o.entries.Descendants(m))
	}
	switch {
	case hasOwnResult(row):
		return m, err
	case withheld != nil:
		return m.Overridden(*withheld), err
	}
	return o.entries.Override(m, o.Clock)
}

// override settles how the members count, and tells the planner.
func (v *View) override() {
	overrider, judged := v.Overrider(), map[types.UID]*rollup.Member{}
	for i, m := range v.Members {
		m, err := overrider.Override(m)
		v.Members[i], v.ReadErr = m, cmp.Or(v.ReadErr, err)
		if v.Declared != nil && (m.Override != nil || v.isLongLived(m.Row)) {
			judged[m.Row.UID] = &v.Members[i]
		}
	}
	v.Unasked, v.Expires = overrider.unasked, Earliest(v.Expires, overrider.Clock.Wake)
	if len(judged) > 0 {
		v.Declared.adoptVerdicts(judged)
	}
}

func (v *View) isLongLived(row *index.Child) bool {
	return row.Declared != nil && !row.IsTry() && row.ControlledBy(v.Parent.UID)
}

// adoptVerdicts gives the planner's rows the verdicts of their members. The verdict
// of an expectation stands, since the member is the object before its update.
func (d *Declared) adoptVerdicts(members map[types.UID]*rollup.Member) {
	for i, row := range d.Input.Objects {
		switch m := members[row.UID]; {
		case m == nil, m.Verdict() == row.Verdict:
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
	return row.IsTry() && (kind == declare.JobKind || kind == declare.PodKind)
}

// checkFields withholds the verdict on a child whose row lacks fields that
// expressions read. To go on without them could start a dependant too early.
func (o *Overrider) checkFields(row *index.Child) (*rollup.Override, error) {
	v := o.view
	if v.Declared != nil && v.Declared.Input.Declared != nil && v.Parent.Created(row) && !hasOwnResult(row) {
		fields, kept := v.fieldsToAsk(row).String(), cmp.Or(row.Kept, &index.Kept{})
		if kept.Asked != index.FieldsDigest(fields) {
			o.unasked = append(o.unasked, Unasked{row, fields})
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
