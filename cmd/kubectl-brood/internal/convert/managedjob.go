package convert

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"brood.dev/brood/reconcile/api/v1alpha1"
)

const (
	mostRetries = 100
	// defaultBackoffLimit is that of a Job which gives none.
	defaultBackoffLimit = 6
)

type managedJob struct {
	header
	Spec struct {
		Retries *int32  `json:"retries"`
		Params  params  `json:"params"`
		Groups  []group `json:"groups"`
	} `json:"spec"`
}

// entry is what groups and jobs have in common.
type entry struct {
	Name         string `json:"name"`
	Parallel     bool   `json:"parallel"`
	Params       params `json:"params"`
	Dependencies []struct {
		Name   string `json:"name"`
		Status any    `json:"status"`
	} `json:"dependencies"`
	// These are the old controller's state.
	Status         string `json:"status"`
	CompiledParams any    `json:"compiledParams"`

	// step is its name in the Parent.
	step string
}

type group struct {
	entry
	Jobs []job `json:"jobs"`
}

type job struct {
	entry
	Image string `json:"image"`
	Args  []any  `json:"args"`
}

type params struct {
	Env              []any          `json:"env"`
	FromEnv          []any          `json:"fromEnv"`
	Volumes          []any          `json:"volumes"`
	VolumeMount      []any          `json:"volumeMount"`
	VolumeMounts     []any          `json:"volumeMounts"`
	ImagePullSecrets []any          `json:"imagePullSecrets"`
	ServiceAccount   string         `json:"serviceAccount"`
	RestartPolicy    string         `json:"restartPolicy"`
	ImagePullPolicy  string         `json:"imagePullPolicy"`
	Resources        map[string]any `json:"resources"`
	Labels           map[string]any `json:"labels"`
	Annotations      map[string]any `json:"annotations"`
}

func (c *conversion) managedJob() (spec v1alpha1.ParentSpec, err error) {
	var m managedJob
	if err := c.decode(c.source, "", &m); err != nil {
		return spec, err
	}
	flow := workflow{name: m.Metadata.Name, groups: m.Spec.Groups}
	if err := flow.nameSteps(c); err != nil {
		return spec, err
	}
	status, _ := m.Status.(string)
	flow.inheritSuccess(status)
	retries := c.retries(m.Spec.Retries)
	m.separateReplacedParams()
	c.warnOfRestarts(&m)
	spec.Defaults = c.job("spec", m.Spec.Params)
	spec.Defaults.RestartPolicy = string(corev1.RestartPolicyNever)

	var groups sequence
	for i := range flow.groups {
		g := &flow.groups[i]
		done := !slices.ContainsFunc(g.Jobs, func(j job) bool { return !j.succeeded() })
		needs, err := flow.needs(&g.entry, nil, groups.next(&g.entry, done && len(g.Jobs) > 0))
		if err != nil {
			return spec, fmt.Errorf("group %s: %w", g.Name, err)
		}
		spec.Groups = append(spec.Groups, v1alpha1.Group{Name: g.step, DependsOn: needs, Defaults: c.defaults("group "+g.Name, g.Params)})
		var jobs sequence
		for _, j := range g.Jobs {
			where := fmt.Sprintf("job %s of group %s", j.Name, g.Name)
			child := v1alpha1.Child{Name: j.step, Group: g.step, Retries: retries, Job: c.job(where, j.Params), Seed: c.seed(where, j, retries)}
			child.Job.Image, child.Job.Args = literal(j.Image), literalValue(j.Args)
			if child.DependsOn, err = flow.needs(&j.entry, g, jobs.next(&j.entry, j.succeeded())); err != nil {
				return spec, fmt.Errorf("%s: %w", where, err)
			}
			spec.Children = append(spec.Children, child)
		}
	}
	if len(spec.Children) == 0 {
		c.warnf("has no jobs, so its Parent runs nothing")
	}
	return spec, nil
}

func (c *conversion) retries(given *int32) int32 {
	if given == nil {
		return 1
	}
	if *given == 0 {
		c.warnf("spec.retries is 0, which the old operator takes for Kubernetes' default, so it becomes %d: for one try, remove retries from the Parent's children", defaultBackoffLimit)
		return defaultBackoffLimit
	}
	retries := min(max(*given, 0), mostRetries)
	if retries != *given {
		c.warnf("spec.retries is %d, and becomes %d: the limit is 0 to %d", *given, retries, mostRetries)
	}
	return retries
}

func (c *conversion) defaults(where string, p params) *v1alpha1.Job {
	if defaults := c.job(where, p); !reflect.ValueOf(*defaults).IsZero() {
		return defaults
	}
	return nil
}

func (c *conversion) job(where string, p params) *v1alpha1.Job {
	if !slices.Contains([]corev1.PullPolicy{"", corev1.PullAlways, corev1.PullIfNotPresent, corev1.PullNever}, corev1.PullPolicy(p.ImagePullPolicy)) {
		c.warnf("%s: imagePullPolicy %q is not carried over: it must be Always, IfNotPresent or Never", where, p.ImagePullPolicy)
		p.ImagePullPolicy = ""
	}
	return &v1alpha1.Job{
		Env: literalValue(p.Env), EnvFrom: literalValue(p.FromEnv), Resources: literalValue(p.Resources),
		Volumes: literalValue(p.Volumes), VolumeMounts: literalValue(slices.Concat(p.VolumeMount, p.VolumeMounts)),
		ImagePullSecrets: literalValue(p.ImagePullSecrets), ImagePullPolicy: p.ImagePullPolicy,
		ServiceAccountName: literal(p.ServiceAccount),
		Labels:             literalValue(p.Labels), Annotations: literalValue(p.Annotations),
	}
}

func (e entry) succeeded() bool { return strings.EqualFold(e.Status, "succeeded") }

// seed dates a result by the ManagedJob's creation, as it records no other time.
func (c *conversion) seed(where string, j job, retries int32) *v1alpha1.Seed {
	at := c.source.GetCreationTimestamp()
	if at.IsZero() {
		at = metav1.NewTime(c.now)
	}
	switch strings.ToLower(j.Status) {
	case "succeeded":
		return &v1alpha1.Seed{Runs: []v1alpha1.SeedRun{{LastSuccess: &at}}}
	case "failed":
		c.warnf("%s has failed, and stays so until kubectl brood retry", where)
		return &v1alpha1.Seed{Runs: []v1alpha1.SeedRun{{LastFailure: &at, FailuresInARow: retries + 1}}}
	case "", "pending", "aborted":
	default:
		c.warnf("%s is %s, which cannot carry over, so it would run again: let it end, and convert again", where, j.Status)
	}
	return nil
}
