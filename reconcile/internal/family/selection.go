package family

import (
	"iter"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
	"brood.dev/brood/watch"
)

// Selection is a question about objects that need not have a parent's label.
type Selection struct {
	// Kinds are those to look at. The ones of another scope than Namespace's are passed over.
	Kinds []watch.Resource
	// Namespace is empty for cluster-scoped objects, and may be [watch.AllNamespaces].
	Namespace string
	// An object must meet each of Selector, Owner and Name that is set.
	Selector labels.Selector
	Owner    types.UID
	Name     string
	// Whole asks for rows that have their object's JSON.
	Whole bool
	// SecretData asks for Secrets whole, where Whole gives only their metadata.
	SecretData bool
}

func (s Selection) use() string {
	if s.SecretData {
		return index.ForSecretData
	} else if s.Whole {
		return index.ForWholeSelection
	}
	return index.ForSelection
}

func (s Selection) sourceOf(kind watch.Resource) watch.Source {
	return watch.Source{Kind: kind.GroupKind(), Version: kind.Version, Namespace: s.Namespace, Use: s.use()}
}

func (s Selection) sources() (sources []watch.Source) {
	for _, kind := range s.Kinds {
		if kind.Namespaced == (s.Namespace != "") {
			sources = append(sources, s.sourceOf(kind))
		}
	}
	return sources
}

func (s Selection) covers(row *index.Child) bool {
	return slices.ContainsFunc(s.Kinds, func(kind watch.Resource) bool {
		return kind.Kind == row.Resource.Kind && kind.Group == row.Resource.Group && kind.Version == row.Resource.Version
	})
}

// matches does not look at the row's kind.
func (s Selection) matches(row *index.Child) bool {
	return (s.Namespace == row.Namespace || s.Namespace == watch.AllNamespaces && row.Namespace != "") &&
		(s.Name == "" || s.Name == row.Name) && (s.Selector == nil || s.Selector.Matches(row.Labels)) &&
		(s.Owner == "" || slices.ContainsFunc(row.Owners, func(owner index.Owner) bool { return owner.UID == s.Owner }))
}

// Select returns the rows that match, and adds to wants what keeps them up to
// date. They are all that match only while [World.Unseen] is nil.
func (w World) Select(s Selection, wants *Wants) (rows []*index.Child) {
	sources := s.sources()
	wants.Sources = append(wants.Sources, sources...)
	add := func(found iter.Seq[*index.Child]) {
		for row := range found {
			if s.matches(row) && s.covers(row) {
				rows = append(rows, row)
			}
		}
	}
	terms, indexed := w.narrowest(s)
	for _, term := range terms {
		if wants.follow(s.use(), s.Namespace, term); indexed {
			found, _ := w.WithTerm(s.use(), s.Namespace, term)
			add(found)
		}
	}
	for _, source := range sources {
		switch {
		case indexed:
		case s.Name != "" && s.Namespace != watch.AllNamespaces:
			add(w.Selectable(source, types.NamespacedName{Namespace: s.Namespace, Name: s.Name}))
		default:
			add(w.Selectable(source, types.NamespacedName{}))
		}
	}
	return rows
}

// narrowest returns terms of which every matching row has one, and whether the
// index finds rows by them. Of those that it does, they are the ones with the fewest rows.
func (w World) narrowest(s Selection) (terms []string, indexed bool) {
	if s.Owner != "" {
		return []string{index.OwnerTerm(s.Owner)}, true
	}
	terms = []string{anyTerm}
	if s.Selector == nil {
		return terms, false
	}
	requirements, _ := s.Selector.Requirements()
	fewest := 0
	for _, r := range requirements {
		switch r.Operator() {
		case selection.Exists:
			if !indexed {
				terms = []string{r.Key()}
			}
		case selection.Equals, selection.DoubleEquals, selection.In:
			var pairs []string
			size := 0
			for _, value := range r.Values().List() {
				pairs = append(pairs, r.Key()+"="+value)
				_, n := w.WithTerm(s.use(), s.Namespace, r.Key()+"="+value)
				size += n
			}
			if !indexed || size < fewest {
				terms, fewest, indexed = pairs, size, true
			}
		}
	}
	return terms, indexed
}

// WithDescendants returns the rows that a selection gave, and after them all that
// those control among its kinds, at any depth and whatever their labels.
func (w World) WithDescendants(s Selection, rows []*index.Child, wants *Wants) []*index.Child {
	var have map[types.UID]bool
	for i := 0; i < len(rows); i++ {
		above := rows[i]
		if above.Nature == health.Passive || above.Resource.GroupKind() == pods {
			continue
		}
		if have == nil {
			have = uidsOf(rows)
		}
		wants.follow(s.use(), s.Namespace, index.OwnerTerm(above.UID))
		owned, _ := w.WithTerm(s.use(), s.Namespace, index.OwnerTerm(above.UID))
		for row := range owned {
			if controller, _ := row.Controller(); controller.UID == above.UID && row.Namespace == above.Namespace && !have[row.UID] && s.covers(row) {
				rows, have[row.UID] = append(rows, row), true
			}
		}
	}
	return rows
}

func uidsOf(rows []*index.Child) map[types.UID]bool {
	uids := make(map[types.UID]bool, len(rows))
	for _, row := range rows {
		uids[row.UID] = true
	}
	return uids
}
