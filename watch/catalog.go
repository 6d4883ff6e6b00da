package watch

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// AllGroups stands for every API group in [Catalog.Doubts].
const AllGroups = "*"

// Catalog is the kinds that a server can list and watch. It is never changed.
type Catalog struct {
	kinds map[schema.GroupKind]*entry
	// doubts gives the cause for each group whose discovery failed.
	doubts map[string]string
	// definitions identifies the present spec of each CRD, by its name.
	definitions map[string]string
}

type entry struct {
	// versions has the preferred one first.
	versions []Resource
	// names are the lower-case words that kubectl takes for the kind.
	names []string
}

// newCatalog reads one round of discovery. It keeps what previous knew of the
// groups in doubt: a kind is gone only when a successful discovery omits it.
func newCatalog(groups []*metav1.APIGroup, lists []*metav1.APIResourceList, doubts map[string]string, previous *Catalog) *Catalog {
	c := &Catalog{kinds: map[schema.GroupKind]*entry{}, doubts: doubts, definitions: map[string]string{}}
	byVersion := make(map[string][]metav1.APIResource, len(lists))
	for _, list := range lists {
		byVersion[list.GroupVersion] = list.APIResources
	}
	for _, group := range groups {
		c.add(group.Name, group.PreferredVersion.Version, byVersion[group.PreferredVersion.GroupVersion])
		for _, version := range group.Versions {
			if version != group.PreferredVersion {
				c.add(group.Name, version.Version, byVersion[version.GroupVersion])
			}
		}
	}
	if previous != nil {
		for kind, known := range previous.kinds {
			if c.kinds[kind] == nil && c.inDoubt(kind.Group) {
				c.kinds[kind] = known
			}
		}
	}
	return c
}

func (c *Catalog) add(group, version string, resources []metav1.APIResource) {
	hasStatus := map[string]bool{}
	for _, r := range resources {
		if plural, ok := strings.CutSuffix(r.Name, "/status"); ok {
			hasStatus[plural] = true
		}
	}
	for _, r := range resources {
		if strings.Contains(r.Name, "/") || !slices.Contains(r.Verbs, "list") || !slices.Contains(r.Verbs, "watch") {
			continue
		}
		c.insert(Resource{
			Group: group, Version: version, Kind: r.Kind,
			Plural: r.Name, Namespaced: r.Namespaced, HasStatus: hasStatus[r.Name],
		}, append([]string{r.SingularName}, r.ShortNames...)...)
	}
}

func (c *Catalog) insert(r Resource, aliases ...string) {
	e := c.kinds[r.GroupKind()]
	if e == nil {
		e = &entry{names: append(aliases, strings.ToLower(r.Kind), r.Plural)}
		c.kinds[r.GroupKind()] = e
	}
	e.versions = append(e.versions, r)
}

// CatalogOf returns a catalog for use with no server. It knows no short names,
// and prefers the first version that is given of each kind.
func CatalogOf(resources ...Resource) *Catalog {
	c := &Catalog{kinds: map[schema.GroupKind]*entry{}}
	for _, r := range resources {
		c.insert(r)
	}
	return c
}

// GuessResource returns what most custom kinds are: namespaced, with a status
// subresource and a regular plural.
func GuessResource(kind schema.GroupVersionKind) Resource {
	plural, singular := meta.UnsafeGuessKindToResource(kind)
	// The library would make "gatewaies".
	if name := singular.Resource; strings.HasSuffix(name, "ay") || strings.HasSuffix(name, "ey") || strings.HasSuffix(name, "oy") {
		plural.Resource = name + "s"
	}
	return Resource{Group: kind.Group, Version: kind.Version, Kind: kind.Kind, Plural: plural.Resource, Namespaced: true, HasStatus: true}
}

func (c *Catalog) inDoubt(group string) bool {
	return c.doubts[group] != "" || c.doubts[AllGroups] != ""
}

// Doubts gives the cause for each API group whose kinds may be missing here.
func (c *Catalog) Doubts() map[string]string {
	return maps.Clone(c.doubts)
}

// Resources returns every kind at its preferred version, by group and kind.
func (c *Catalog) Resources() []Resource {
	resources := make([]Resource, 0, len(c.kinds))
	for _, e := range c.kinds {
		resources = append(resources, e.versions[0])
	}
	slices.SortFunc(resources, compareResources)
	return resources
}

func compareResources(a, b Resource) int {
	return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind))
}

// Preferred returns a kind at its preferred version.
func (c *Catalog) Preferred(kind schema.GroupKind) (Resource, bool) {
	if e := c.kinds[kind]; e != nil {
		return e.versions[0], true
	}
	return Resource{}, false
}

// Version returns a kind at the given version.
func (c *Catalog) Version(kind schema.GroupVersionKind) (Resource, bool) {
	if e := c.kinds[kind.GroupKind()]; e != nil {
		for _, r := range e.versions {
			if r.Version == kind.Version {
				return r, true
			}
		}
	}
	return Resource{}, false
}

// Definition returns a string that changes once a change to the resource's CRD
// has taken effect. It is empty where that is not known.
func (c *Catalog) Definition(r Resource) string {
	return c.definitions[r.GroupResource().String()]
}

// Resolve finds the kind that a user wrote as Kind.group, or in one of
// kubectl's spellings: jobs, job.batch, deploy, deployments.v1.apps. A
// Kind.group in a group that is in doubt is taken at its word.
func (c *Catalog) Resolve(spelling string) (schema.GroupKind, error) {
	written := schema.ParseGroupKind(strings.TrimSpace(spelling))
	if c.kinds[written] != nil {
		return written, nil
	}
	matches := c.matches(strings.ToLower(written.Kind), strings.ToLower(written.Group))
	switch {
	case len(matches) == 1, len(matches) > 1 && builtIn(matches[0].Group):
		return matches[0], nil
	case len(matches) > 1:
		return schema.GroupKind{}, fmt.Errorf("kind %q is ambiguous: write %s or %s", spelling, matches[0], matches[1])
	case written.Group != "" && written.Kind != strings.ToLower(written.Kind) && c.inDoubt(written.Group):
		return written, nil
	}
	return schema.GroupKind{}, fmt.Errorf("the server has no kind %q: install its CRD, or write it as Kind.group (see kubectl api-resources)", spelling)
}

// matches returns the kinds with the given name, built-in ones first.
func (c *Catalog) matches(name, qualifier string) []schema.GroupKind {
	var found []schema.GroupKind
	for kind, e := range c.kinds {
		qualified := qualifier == "" || qualifier == kind.Group || slices.ContainsFunc(e.versions, func(r Resource) bool {
			return strings.TrimSuffix(qualifier, ".") == strings.TrimSuffix(r.Version+"."+r.Group, ".")
		})
		if name != "" && qualified && slices.Contains(e.names, name) {
			found = append(found, kind)
		}
	}
	slices.SortFunc(found, func(a, b schema.GroupKind) int {
		if builtIn(a.Group) != builtIn(b.Group) {
			if builtIn(a.Group) {
				return -1
			}
			return 1
		}
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind))
	})
	return found
}

func builtIn(group string) bool {
	return !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io")
}
