package convert

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// params returns those of the group's jobs.
func (g *group) params() (jobs []*params) {
	for i := range g.Jobs {
		jobs = append(jobs, &g.Jobs[i].Params)
	}
	return jobs
}

// params returns those of the groups, and those of all jobs.
func (m *managedJob) params() (groups, jobs []*params) {
	for i := range m.Spec.Groups {
		groups, jobs = append(groups, &m.Spec.Groups[i].Params), append(jobs, m.Spec.Groups[i].params()...)
	}
	return groups, jobs
}

// A mapParam selects one of the maps among the params.
type mapParam func(*params) *map[string]any

// replacedParams are taken whole from the innermost level that has them, where
// Brood's defaults would merge the levels.
var replacedParams = []mapParam{
	func(p *params) *map[string]any { return &p.Resources },
	func(p *params) *map[string]any { return &p.Labels },
	func(p *params) *map[string]any { return &p.Annotations },
}

// separateReplacedParams leaves each job one level that gives each of replacedParams.
func (m *managedJob) separateReplacedParams() {
	groups, jobs := m.params()
	for _, field := range replacedParams {
		if field.givenBy(groups) || field.givenBy(jobs) {
			field.handDown(&m.Spec.Params, groups)
		}
		for i := range m.Spec.Groups {
			if members := m.Spec.Groups[i].params(); field.givenBy(members) {
				field.handDown(groups[i], members)
			}
		}
	}
}

func (field mapParam) givenBy(levels []*params) bool {
	return slices.ContainsFunc(levels, func(p *params) bool { return *field(p) != nil })
}

// handDown moves the field from a level to those below that lack it.
func (field mapParam) handDown(outer *params, inner []*params) {
	for _, p := range inner {
		if *field(p) == nil {
			*field(p) = *field(outer)
		}
	}
	*field(outer) = nil
}

// warnOfRestarts warns once, since the old CRD fills in OnFailure at every level.
func (c *conversion) warnOfRestarts(m *managedJob) {
	groups, jobs := m.params()
	for _, p := range slices.Concat([]*params{&m.Spec.Params}, groups, jobs) {
		if p.RestartPolicy != "" && p.RestartPolicy != string(corev1.RestartPolicyNever) {
			c.warnf("restartPolicy %q becomes Never: each retry is a new Pod, and the failed one keeps its logs", p.RestartPolicy)
			return
		}
	}
}
