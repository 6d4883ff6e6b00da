package convert

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// workflow is the names and the order of a ManagedJob.
type workflow struct {
	name   string
	groups []group
}

// nameSteps fits groups and jobs into one set of names. A job keeps its own if
// nothing else has it, and else takes its group's before it.
func (w workflow) nameSteps(c *conversion) error {
	uses, taken := map[string]int{}, map[string]bool{}
	for i, g := range w.groups {
		if g.Name == "" || slices.ContainsFunc(w.groups[:i], func(other group) bool { return other.Name == g.Name }) {
			return fmt.Errorf("spec.groups[%d]: give each group a name of its own", i)
		}
		uses[slug(g.Name)]++
		for k, j := range g.Jobs {
			if j.Name == "" || slices.ContainsFunc(g.Jobs[:k], func(other job) bool { return other.Name == j.Name }) {
				return fmt.Errorf("spec.groups[%d].jobs[%d]: give each job of a group a name of its own", i, k)
			}
			uses[slug(j.Name)]++
		}
	}
	claim := func(e *entry, wanted, where string) {
		e.step = slug(wanted)
		for n := 2; taken[e.step] || e.step != slug(e.Name) && uses[e.step] > 0; n++ {
			suffix := "-" + strconv.Itoa(n)
			e.step = cut(slug(wanted), validation.DNS1123LabelMaxLength-len(suffix)) + suffix
		}
		if taken[e.step] = true; e.step != e.Name {
			c.warnf("%s is named %s in the Parent, whose names must be distinct DNS labels", where, e.step)
		}
	}
	for i := range w.groups {
		claim(&w.groups[i].entry, w.groups[i].Name, "group "+w.groups[i].Name)
	}
	for _, g := range w.groups {
		for i, j := range g.Jobs {
			wanted := j.Name
			if uses[slug(j.Name)] > 1 {
				wanted = g.Name + "-" + j.Name
			}
			claim(&g.Jobs[i].entry, wanted, fmt.Sprintf("job %s of group %s", j.Name, g.Name))
		}
	}
	return nil
}

var notInLabel = regexp.MustCompile(`[^a-z0-9-]+`)

func slug(name string) string {
	if label := cut(strings.TrimLeft(notInLabel.ReplaceAllString(strings.ToLower(name), "-"), "-"), validation.DNS1123LabelMaxLength); label != "" {
		return label
	}
	return "step"
}

func cut(label string, length int) string {
	return strings.TrimRight(label[:min(len(label), length)], "-")
}

// inheritSuccess marks the jobs of a group, or a workflow, that has succeeded,
// unless they tell of something else themselves.
func (w workflow) inheritSuccess(status string) {
	for _, g := range w.groups {
		for i, j := range g.Jobs {
			if (g.succeeded() || entry{Status: status}.succeeded()) && (j.Status == "" || strings.EqualFold(j.Status, "pending")) {
				g.Jobs[i].Status = "succeeded"
			}
		}
	}
}

// sequence gives siblings the fewest dependencies by which each one that is not
// parallel waits for all before it.
type sequence struct {
	// open are the siblings that no later one is known to wait for.
	open []string
}

// next returns what the next sibling waits for. One that is done already waits
// for nothing any more, and so cannot stand for those before it.
func (s *sequence) next(e *entry, done bool) (needs []string) {
	if !e.Parallel {
		needs = slices.Clone(s.open)
		if !done {
			s.open = nil
		}
	}
	s.open = append(s.open, e.step)
	return needs
}

// needs adds an entry's own dependencies to those that its place gives it. Its
// home is nil if it is a group.
func (w workflow) needs(e *entry, home *group, needs []string) ([]string, error) {
	for _, dependency := range e.Dependencies {
		step, err := w.resolve(dependency.Name, home)
		if err != nil {
			return nil, fmt.Errorf("dependency %q: %w", dependency.Name, err)
		}
		if !slices.Contains(needs, step) {
			needs = append(needs, step)
		}
	}
	return needs, nil
}

// resolve prefers a sibling, then a job by its full name, then whatever else has the name.
func (w workflow) resolve(name string, home *group) (string, error) {
	var siblings, byFullName, others []string
	for _, g := range w.groups {
		if g.Name == name || strings.EqualFold(w.name+"-"+g.Name, name) {
			if others = append(others, g.step); home == nil {
				siblings = append(siblings, g.step)
			}
		}
		for _, j := range g.Jobs {
			switch {
			case j.Name == name && home != nil && home.Name == g.Name:
				siblings = append(siblings, j.step)
			case strings.EqualFold(w.name+"-"+g.Name+"-"+j.Name, name):
				byFullName = append(byFullName, j.step)
			case j.Name == name:
				others = append(others, j.step)
			}
		}
	}
	for _, found := range [][]string{siblings, byFullName, others} {
		if len(found) > 1 {
			return "", fmt.Errorf("it could be %s: name a job as WORKFLOW-GROUP-JOB", strings.Join(found, " or "))
		} else if len(found) == 1 {
			return found[0], nil
		}
	}
	return "", errors.New("no job or group has that name: correct it, or remove it")
}
