package parentkind

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"brood.dev/brood/index/fieldset"
	"brood.dev/brood/reconcile/internal/expr"
)

// reader is an expression or a template.
type reader interface {
	ObjectFields() expr.ObjectFields
	Uses(name string) bool
	Paths(name string) []expr.Path
}

func (p *Program) listsKinds() bool { return p.Source != nil && len(p.Source.Spec.ChildKinds) > 0 }

// reads notes what the expressions of a status take from the children's objects, the
// clock and the status itself. If they are a template's field, own is its path.
func (p *Program) reads(field string, own []string, all ...reader) error {
	for _, c := range all {
		if err := p.mayRead(field, c.ObjectFields()); err != nil {
			return err
		}
		p.objectFields = p.objectFields.Union(c.ObjectFields())
		p.timed = p.timed || c.Uses(expr.ClockName)
		p.feedsBack = p.feedsBack || readsStatus(c, own)
	}
	return nil
}

// readsStatus reports whether the parent's status is read, apart from the field own, if that is set.
func readsStatus(c reader, own []string) bool {
	return slices.ContainsFunc(c.Paths("parent"), func(path expr.Path) bool {
		itself := own != nil && len(path) > len(own) && path[1:].Reaches(own...)
		return path.Reaches("status") && !itself
	})
}

// FeedsBack reports whether one part of a status may be made from another, and so be a write behind.
func (p *Parent) FeedsBack() bool {
	return p.Kind.feedsBack || slices.ContainsFunc(p.Overrides, func(o override) bool { return o.feedsBack })
}

func (p *Program) mayRead(field string, fields expr.ObjectFields) error {
	if len(fields) > 0 && !p.listsKinds() {
		return fmt.Errorf("%s: reads a child's object, which needs spec.childKinds: list the kinds whose fields Brood is to keep", field)
	}
	return nil
}

// FieldsOf returns what a ParentKind's expressions read of the objects of one kind, or nil.
func (p *Program) FieldsOf(kind schema.GroupKind) *fieldset.Set {
	return fieldset.Union(p.objectFields.Of(kind.Kind), p.Overrides.FieldsOf(kind))
}

// StartsTimer reports whether a status holds a time that the parent's does not,
// and that an olderThan may count from. A sync must then follow its write, to
// learn when that is due.
func (p *Parent) StartsTimer(status map[string]any) bool {
	timed := p.Kind.timed
	for _, o := range p.Overrides {
		timed = timed || o.when != nil && o.when.Uses(expr.ClockName)
	}
	return timed && hasNewTime(status, p.Content["status"])
}

func hasNewTime(value, old any) bool {
	switch value := value.(type) {
	case string:
		_, err := time.Parse(time.RFC3339, value)
		return err == nil && old != value
	case map[string]any:
		fields, _ := old.(map[string]any)
		for name, field := range value {
			if hasNewTime(field, fields[name]) {
				return true
			}
		}
	case []any:
		elements, _ := old.([]any)
		for i, element := range value {
			if i >= len(elements) && hasNewTime(element, nil) || i < len(elements) && hasNewTime(element, elements[i]) {
				return true
			}
		}
	}
	return false
}
