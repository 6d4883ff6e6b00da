package main

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/reconcile/api/v1alpha1"
)

// seedStep is how many Pods are stored before the API server may catch up.
const seedStep = 5000

// family is the benchmark's own record of a parent and its Pods, from which it
// knows what the status must be.
type family struct {
	name  string
	ended []bool
}

func newFamilies(prefix string, parents, children int) []*family {
	families := make([]*family, parents)
	for i := range families {
		families[i] = &family{name: fmt.Sprint(prefix, "-", i), ended: make([]bool, children)}
	}
	return families
}

func (f *family) pod(i int, label string) pod {
	return pod{name: fmt.Sprint(f.name, "-", i), label: label, parent: f.name, ended: f.ended[i]}
}

func (f *family) status() string {
	s := v1alpha1.Summary{Phase: v1alpha1.StateSucceeded}
	for _, ended := range f.ended {
		s.Counts.Total++
		if ended {
			s.Counts.Succeeded++
		} else {
			s.Counts.Running++
			s.Phase = v1alpha1.StateRunning
		}
	}
	s.Progress = fmt.Sprintf("%d/%d", s.Counts.Succeeded, s.Counts.Total)
	return describe(s)
}

// describe gives the part of a status that every subject writes.
func describe(s v1alpha1.Summary) string {
	return fmt.Sprintf("%s %s %+v", s.Phase, s.Progress, s.Counts)
}

func expect(families ...*family) map[string]string {
	want := make(map[string]string, len(families))
	for _, f := range families {
		want[f.name] = f.status()
	}
	return want
}

// populate sets the workload, which the next reset stores. It may only grow.
func (c *cluster) populate(families []*family) {
	c.families, c.labelled = families, ""
}

// addUnrelated stores Pods that are nobody's children.
func (c *cluster) addUnrelated(ctx context.Context, n int) error {
	pods := make([]pod, n)
	for i := range pods {
		pods[i].name = fmt.Sprint("unrelated-", i)
	}
	return c.store(ctx, pods)
}

// reset leaves new parents of one kind with no status, and every child running.
func (c *cluster) reset(ctx context.Context, parents parentType) error {
	var pods []pod
	for _, f := range c.families {
		for i, ended := range f.ended {
			if ended || c.labelled != parents.label {
				f.ended[i] = false
				pods = append(pods, f.pod(i, parents.label))
			}
		}
	}
	c.labelled = parents.label
	if err := c.store(ctx, pods); err != nil {
		return err
	}
	for _, old := range []parentType{builtIn, custom} {
		if err := c.dynamic.Resource(old.resource).Namespace(home).DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{}); err != nil {
			return err
		}
	}
	return each(ctx, len(c.families), func(i int) error {
		return c.create(ctx, parents.resource, home, parents.object(c.families[i].name))
	})
}

// store returns once the API server's cache has the Pods.
func (c *cluster) store(ctx context.Context, pods []pod) error {
	for step := range slices.Chunk(pods, seedStep) {
		version, err := c.pods.put(ctx, step)
		if err != nil {
			return err
		}
		err = c.retry(ctx, func() error {
			_, err := c.typed.CoreV1().Pods(home).Get(ctx, step[0].name, metav1.GetOptions{ResourceVersion: version})
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// end lets one child succeed, as a kubelet would.
func (c *cluster) end(ctx context.Context, f *family, child int) error {
	f.ended[child] = true
	_, err := c.typed.CoreV1().Pods(home).Patch(ctx, f.pod(child, "").name, types.MergePatchType, c.pods.endPatch, asKubelet, "status")
	return err
}
