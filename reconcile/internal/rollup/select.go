// Package rollup decides which labelled or selected objects are a parent's children, and
// what their states come to. It is pure, and its results do not depend on the
// order of its input.
package rollup

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/index/health"
)

// maxDepth ends a walk up owner references, which nothing keeps from looping.
const maxDepth = 16

var pods = schema.GroupKind{Kind: "Pod"}

// Role says whether a labelled object counts, and if not, why.
type Role string

// The roles.
const (
	Counted Role = "Counted"
	// Descendant is controlled by an object of the family, or owned by one of its
	// Pods. That owner may be gone.
	Descendant Role = "Descendant"
	// Unsettled has a controller that must be looked up first.
	Unsettled Role = "Unsettled"
	// Foreign is in a namespace that the parent does not list.
	Foreign Role = "Foreign"
	// Predecessor is owned by an earlier parent of the same name.
	Predecessor Role = "Predecessor"
	// Replaced is a leftover whose controller has made another.
	Replaced Role = "Replaced"
	// Outdated is a finished Job of a CronJob that has a newer one.
	Outdated Role = "Outdated"
	// Unlisted is of a kind that is watched only for some other parent kind.
	Unlisted Role = "Unlisted"
	// Itself is the parent, which often shares its children's labels.
	Itself Role = "Itself"
)

// Scope is what selection needs to know of a parent.
type Scope struct {
	Parent          *index.Object
	ChildNamespaces []string
	// Watched holds the kinds that can be children by a label.
	Watched map[schema.GroupKind]bool
	Lookups map[types.UID]index.Lookup
	// Evidence is nil if only the family's own rows may explain it.
	Evidence Evidence
	Now      time.Time
}

// Admits reports whether objects of a namespace may be children.
func (s Scope) Admits(namespace string) bool {
	return namespace == "" || namespace == s.Parent.Namespace ||
		slices.Contains(s.ChildNamespaces, namespace) || slices.Contains(s.ChildNamespaces, "*")
}

// Family is every object that has a parent's label or is selected by it, sorted by role.
type Family struct {
	// Rows are the objects that the parent admits. No others may bear on it.
	Rows    []*index.Child
	Members []Member
	Others  []Other
	// Causes are the objects outside the family that were met on the way to a cause.
	Causes []Other
	// UnindexedOwners are the controllers that were met and that the index does not
	// hold. Those without a lookup leave their children Unsettled.
	UnindexedOwners map[types.UID]UnindexedOwner
	// Expires is when time alone will change a state, or zero.
	Expires time.Time

	// warned holds the verdicts that Events give.
	warned map[types.UID]health.Verdict
}

// Other is a labelled object that does not count.
type Other struct {
	Row  *index.Child
	Role Role
	// Above is its nearest labelled ancestor, if the index holds one.
	Above *index.Child
}

// UnindexedOwner is a controller known only from an owner reference.
type UnindexedOwner struct {
	index.Owner
	// Namespace is that of the object that names it.
	Namespace string
}

// Select sorts the rows that have a parent's label into those that count and
// those that do not, and lets the trouble of descendants explain their ancestors.
func Select(labelled []*index.Child, scope Scope) Family {
	family := scope.admit(labelled)
	rows := family.Rows
	s := selection{Scope: scope, controllers: controllersAmong(rows, scope.Lookups), newest: newestFinishedJobs(rows)}
	for _, row := range rows {
		family.expireWith(row, scope.Now)
		if role, above := s.place(row); role == Counted {
			family.Members = append(family.Members, s.member(row))
		} else {
			family.Others = append(family.Others, Other{Row: row, Role: role, Above: above})
		}
	}
	family.UnindexedOwners = s.unindexed
	s.explain(&family)
	family.excuseGuards(scope.Now)
	return family
}

// admit sets aside the rows of other kinds and namespaces than the parent's.
// Anyone can write such a row, so nothing after this point reads one.
func (s Scope) admit(labelled []*index.Child) Family {
	family := Family{Rows: make([]*index.Child, 0, len(labelled)), Members: make([]Member, 0, len(labelled))}
	for _, row := range labelled {
		switch {
		case row.Labelled() && !s.Watched[row.Resource.GroupKind()]:
			family.Others = append(family.Others, Other{Row: row, Role: Unlisted})
		case !s.Admits(row.Namespace):
			family.Others = append(family.Others, Other{Row: row, Role: Foreign})
		default:
			family.Rows = append(family.Rows, row)
		}
	}
	return family
}

type selection struct {
	Scope
	controllers map[types.UID]*index.Child
	newest      map[cronJobRef]*index.Child
	unindexed   map[types.UID]UnindexedOwner
}

// controllersAmong maps only the rows that own others, which in a large flat
// family is none.
func controllersAmong(rows []*index.Child, lookups map[types.UID]index.Lookup) map[types.UID]*index.Child {
	controllers := map[types.UID]*index.Child{}
	for _, row := range rows {
		for _, owner := range row.Owners {
			controllers[owner.UID] = nil
		}
	}
	for _, lookup := range lookups {
		controllers[lookup.Controller.UID] = nil
	}
	for _, row := range rows {
		if _, named := controllers[row.UID]; named {
			controllers[row.UID] = row
		}
	}
	return controllers
}

func (s *selection) place(row *index.Child) (Role, *index.Child) {
	switch {
	case row.UID == s.Parent.UID:
		return Itself, nil
	case slices.ContainsFunc(row.Owners, s.isPredecessor):
		return Predecessor, nil
	}
	role, above := s.ancestry(row)
	cronJob, finished := finishedJobOf(row)
	switch {
	case row.Replaced:
		return Replaced, above
	case finished && s.newest[cronJob] != row:
		return Outdated, above
	}
	return role, above
}

func (s *selection) isPredecessor(owner index.Owner) bool {
	return owner.UID != s.Parent.UID && owner.Name == s.Parent.Name && owner.GroupKind() == s.Parent.Kind
}

// ancestry looks for a labelled ancestor. It looks through labelled controllers
// of kinds that are not watched, since those cannot count in the row's stead.
func (s *selection) ancestry(row *index.Child) (Role, *index.Child) {
	owner := s.ownerOf(row)
	for range maxDepth {
		if owner.UID == "" || owner.UID == s.Parent.UID {
			break
		}
		if above := s.above(row, owner); above != nil {
			return Descendant, above
		}
		if s.unindexed == nil {
			s.unindexed = map[types.UID]UnindexedOwner{}
		}
		s.unindexed[owner.UID] = UnindexedOwner{Owner: owner, Namespace: row.Namespace}
		lookup, known := s.Lookups[owner.UID]
		switch {
		case !known, lookup.Standing == index.Unread:
			return Unsettled, nil
		case lookup.Standing == index.Outside:
			return Counted, nil
		case lookup.Namespace != "" && lookup.Namespace != row.Namespace:
			// It was missed where a copy of the row names it, and may well exist here.
			return Counted, nil
		case lookup.Standing == index.Gone, lookup.Standing == index.Inside && s.Watched[owner.GroupKind()]:
			return Descendant, nil
		}
		owner = lookup.Controller
	}
	return Counted, nil
}

// ownerOf returns the owner from which a row descends: its controller, or a Pod.
// What is made for a Pod, with that Pod's labels, seldom names it as a controller.
func (s *selection) ownerOf(row *index.Child) (from index.Owner) {
	for _, owner := range row.Owners {
		isPod := owner.GroupKind() == pods
		if isPod && s.above(row, owner) != nil {
			return owner
		}
		if from.UID == "" && (isPod || owner.Controller) {
			from = owner
		}
	}
	return from
}

// above returns an owner's row, if the family has it. A reference counts only
// within the owner's namespace, since anyone can write one.
func (s *selection) above(row *index.Child, owner index.Owner) *index.Child {
	if above := s.controllers[owner.UID]; above != nil && (above.Namespace == "" || above.Namespace == row.Namespace) {
		return above
	}
	return nil
}

func (s *selection) member(row *index.Child) Member {
	m, verdict := memberAt(row, s.Now), s.verdict(row)
	m.State, m.Nature = verdict.State, verdict.Nature
	return m
}

func (s *selection) verdict(row *index.Child) health.Verdict {
	verdict := row.At(s.Now)
	if _, finished := finishedJobOf(row); finished && verdict.State == health.Failed {
		verdict.State, verdict.Nature = health.Degraded, health.LongLived // the next run may do better
	}
	return verdict
}

// expireWith notes when time alone will change a row's state.
func (f *Family) expireWith(row *index.Child, now time.Time) {
	if until := row.At(now).Probation.Until; until > 0 && (f.Expires.IsZero() || until < f.Expires.Unix()) {
		f.Expires = time.Unix(until, 0)
	}
}

// Unsettled reports whether some controller must be looked up before the
// members are known.
func (f Family) Unsettled() bool {
	return slices.ContainsFunc(f.Others, func(other Other) bool { return other.Role == Unsettled })
}
