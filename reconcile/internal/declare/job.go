package declare

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"brood.dev/brood/index/strict"
	"brood.dev/brood/reconcile/internal/expr"
)

// Where each field of the shorthand goes.
var (
	containerFields = []string{"image", "command", "args", "env", "envFrom", "resources", "imagePullPolicy", "volumeMounts"}
	podFields       = []string{"volumes", "serviceAccountName", "imagePullSecrets", "nodeSelector", "tolerations", "restartPolicy"}
	metadataFields  = []string{"labels", "annotations"}
)

const ttlField = "ttlSecondsAfterFinished"

// mergeKeys has Kubernetes' merge key for each inherited list, or "" to append.
// Any other list is replaced.
var mergeKeys = map[string]string{
	"env": "name", "volumes": "name", "volumeMounts": "mountPath", "imagePullSecrets": "name", "initContainers": "name",
	"envFrom": "", "tolerations": "",
}

// renderJob inherits after rendering, because an expression may give a whole
// list, or a merge key.
func (c *child) renderJob(budget *expr.Budget, vars expr.Vars, known func(map[string]any) map[string]any) (map[string]any, error) {
	job := map[string]any{}
	for _, level := range c.jobs {
		rendered, err := level.Render(budget, vars)
		if err != nil {
			return nil, err
		}
		fields, _ := rendered.(map[string]any)
		inherit(job, fields)
	}
	object, err := jobObject(c.Name, job, known)
	if _, mismatch := errors.AsType[*strict.FieldError](err); mismatch {
		if written := c.wrongField(vars, known); written != nil {
			return nil, written
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s.job: %w", c.field, err)
	}
	return object, nil
}

// wrongField finds the fault of a Job where the user wrote it: in the child's own
// job, or in defaults that it inherits.
func (c *child) wrongField(vars expr.Vars, known func(map[string]any) map[string]any) error {
	budget := expr.NewBudget()
	for _, level := range slices.Backward(c.jobs) {
		rendered, _ := level.Render(budget, vars) // it has rendered before
		fields, _ := rendered.(map[string]any)
		if fields = known(fields); len(asText(fields)) > maxObjectBytes {
			continue
		}
		check := func(below string, part map[string]any, into any) error {
			quoteScalars(part)
			return strict.Check(level.Field()+below, part, into)
		}
		if err := cmp.Or(
			check("", pick(fields, containerFields), &corev1.Container{}),
			check("", pick(fields, podFields), &corev1.PodSpec{}),
			check("", pick(fields, metadataFields), &metav1.ObjectMeta{}),
			check("", pick(fields, []string{ttlField}), &batchv1.JobSpec{}),
			check(".container", mapAt(fields, "container"), &corev1.Container{}),
			check(".pod", mapAt(fields, "pod"), &corev1.PodSpec{}),
		); err != nil {
			return err
		}
	}
	return nil
}

func inherit(outer, inner map[string]any) {
	for field, value := range inner {
		outerMap, outerIsMap := outer[field].(map[string]any)
		innerMap, innerIsMap := value.(map[string]any)
		outerList, outerIsList := outer[field].([]any)
		innerList, innerIsList := value.([]any)
		key, merges := mergeKeys[field]
		switch {
		case value == nil:
		case outerIsMap && innerIsMap:
			inherit(outerMap, innerMap)
		case outerIsList && innerIsList && merges:
			outer[field] = mergeList(outerList, innerList, key)
		default:
			outer[field] = value
		}
	}
}

// mergeList replaces an entry whole and in its place: a variable cannot have
// both value and valueFrom, and later ones may refer to it.
func mergeList(outer, inner []any, key string) []any {
	identity := func(entry any) string {
		fields, _ := entry.(map[string]any)
		id, _ := fields[key].(string)
		return id
	}
	places := map[string]int{}
	for i, entry := range outer {
		places[identity(entry)] = i
	}
	for _, entry := range inner {
		if at, found := places[identity(entry)]; found && identity(entry) != "" {
			outer[at] = entry
		} else {
			outer = append(outer, entry)
		}
	}
	return outer
}

// quoteScalars turns numbers and booleans into text where only text will do.
func quoteScalars(job map[string]any) {
	quote := func(value any) any {
		switch value.(type) {
		case int64, float64, bool:
			return asText(value)
		}
		return value
	}
	for _, field := range []string{"command", "args"} {
		words, _ := job[field].([]any)
		for i := range words {
			words[i] = quote(words[i])
		}
	}
	for _, field := range []string{"labels", "annotations", "nodeSelector"} {
		values := mapAt(job, field)
		for key := range values {
			values[key] = quote(values[key])
		}
	}
	env, _ := job["env"].([]any)
	for _, entry := range env {
		if variable, _ := entry.(map[string]any); variable["value"] != nil {
			variable["value"] = quote(variable["value"])
		}
	}
}

// jobObject checks only the part of the Job that is known.
func jobObject(name string, job map[string]any, known func(map[string]any) map[string]any) (map[string]any, error) {
	pod, err := podSpec(name, job, known)
	if err != nil {
		return nil, err
	}
	metadata, spec := pick(job, metadataFields), pick(job, []string{ttlField})
	quoteScalars(metadata)
	spec["template"] = map[string]any{"metadata": runtime.DeepCopyJSON(metadata), "spec": pod}
	if given := known(job)["timeout"]; given != nil && given != "" {
		timeout, err := expr.ParseDuration(asText(given))
		if err != nil {
			return nil, fmt.Errorf("timeout: %w", err)
		}
		if timeout > 0 {
			spec["activeDeadlineSeconds"] = int64(math.Ceil(timeout.Seconds()))
		}
	}
	if ttl, ok := job[ttlField].(int64); ok && ttl < 0 {
		return nil, fmt.Errorf("%s must not be negative", ttlField)
	}
	object := map[string]any{"apiVersion": "batch/v1", "kind": JobKind.Kind, "metadata": metadata, "spec": spec}
	// Its size comes first, as an empty entry of a list decodes to hundreds of bytes.
	checked := known(object)
	if size := len(asText(checked)); size > maxObjectBytes {
		return nil, tooLarge(size)
	}
	return object, strict.Check("Job", checked, &batchv1.Job{})
}

// podSpec lays the named fields over those of pod and container.
func podSpec(name string, job map[string]any, known func(map[string]any) map[string]any) (map[string]any, error) {
	pod, container := map[string]any{"restartPolicy": string(corev1.RestartPolicyNever)}, map[string]any{"name": name}
	for _, field := range []string{"container", "pod"} {
		if given := known(job)[field]; given != nil && mapAt(job, field) == nil {
			return nil, fmt.Errorf("%s is %.40s; give a map of fields", field, asText(given))
		}
	}
	inherit(pod, mapAt(job, "pod"))
	inherit(pod, pick(job, podFields))
	inherit(container, mapAt(job, "container"))
	inherit(container, pick(job, containerFields))
	quoteScalars(pod)
	quoteScalars(container)
	_, containerUnknown := job["container"].(string)
	switch policy := known(pod)["restartPolicy"]; {
	case pod["containers"] != nil:
		return nil, errors.New("pod cannot have containers; use container, pod.initContainers for a sidecar, or a template")
	case (container["image"] == nil || container["image"] == "") && !containerUnknown:
		return nil, errors.New("has no image; give one here or in defaults")
	case policy != nil && policy != string(corev1.RestartPolicyNever) && policy != string(corev1.RestartPolicyOnFailure):
		return nil, fmt.Errorf("restartPolicy is %.40s; write Never or OnFailure", asText(policy))
	}
	pod["containers"] = []any{container}
	return pod, nil
}

func pick(from map[string]any, fields []string) map[string]any {
	picked := maps.Clone(from)
	maps.DeleteFunc(picked, func(field string, _ any) bool { return !slices.Contains(fields, field) })
	return picked
}
