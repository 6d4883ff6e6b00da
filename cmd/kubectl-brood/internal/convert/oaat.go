package convert

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"brood.dev/brood/reconcile/api/v1alpha1"
)

const (
	pauseAnnotation = "pause_new_jobs"
	itemVariable    = "OAAT_ITEM"
	placeholder     = "%%oaat_item%%"
	itemExpression  = "${= item }"
)

var falsePlaceholder = regexp.MustCompile(`\{\{ *oaat_item *\}\}`)

type oaatGroup struct {
	header
	Spec struct {
		Type           string `json:"oaatType"`
		Items          []any  `json:"oaatItems"`
		Frequency      string `json:"frequency"`
		FailureCoolOff string `json:"failureCoolOff"`
		Windows        any    `json:"windows"`
	} `json:"spec"`
}

type oaatType struct {
	header
	Spec struct {
		Type    string         `json:"type"`
		PodSpec map[string]any `json:"podspec"`
	} `json:"spec"`
}

// oaatGroup finds the group's type among all, and marks it as used.
func (c *conversion) oaatGroup(all []*unstructured.Unstructured, used map[*unstructured.Unstructured]bool) (spec v1alpha1.ParentSpec, err error) {
	var g oaatGroup
	if err := c.decode(c.source, "", &g); err != nil {
		return spec, err
	}
	source, err := findType(all, g.Metadata.Namespace, g.Spec.Type)
	if err != nil {
		return spec, err
	}
	used[source] = true
	pod, err := c.pod(source)
	if err != nil {
		return spec, err
	}
	items, err := c.items(g.Spec.Items)
	if err != nil {
		return spec, err
	}
	if g.Spec.Windows != nil {
		c.warnf("spec.windows is not carried over: the old operator never read it, and items run at any hour")
	}
	var value string
	if value, spec.Suspend = g.Metadata.Annotations[pauseAnnotation]; spec.Suspend {
		c.warnf("the annotation %s is set (to %q), so the Parent is suspended until kubectl brood resume", pauseAnnotation, value)
	}
	child := v1alpha1.Child{
		Name: "run", Parallelism: 1, ForEach: &v1alpha1.ForEach{Items: []v1alpha1.Value{}}, Template: encode(pod), Seed: c.history(items),
		Repeat: &v1alpha1.Repeat{Every: cmp.Or(duration(g.Spec.Frequency), "1h"), FailureCoolOff: duration(g.Spec.FailureCoolOff)},
	}
	for _, item := range items {
		child.ForEach.Items = append(child.ForEach.Items, *encode(item))
	}
	spec.Children = []v1alpha1.Child{child}
	return spec, nil
}

// duration needs to change little, as Brood's forms include the old operator's.
func duration(text string) string { return literal(strings.Join(strings.Fields(text), " ")) }

// findType prefers the group's namespace. An object with none goes with any.
func findType(all []*unstructured.Unstructured, namespace, name string) (*unstructured.Unstructured, error) {
	if name == "" {
		return nil, errors.New("spec.oaatType is missing: name the OaatType that has its Pod")
	}
	var same, loose []*unstructured.Unstructured
	for _, object := range all {
		switch {
		case kindOf(object) != oaatTypes || object.GetName() != name:
		case object.GetNamespace() == namespace:
			same = append(same, object)
		case object.GetNamespace() == "" || namespace == "":
			loose = append(loose, object)
		}
	}
	if len(same) == 0 {
		same = loose
	}
	switch len(same) {
	case 0:
		return nil, fmt.Errorf("its OaatType %q is not in the input: add its file with another -f", name)
	case 1:
		return same[0], nil
	}
	return nil, fmt.Errorf("the input has %d OaatTypes named %q: keep only its own", len(same), name)
}

func (c *conversion) items(given []any) (items []string, err error) {
	for i, item := range given {
		switch item.(type) {
		case string, int64, float64, bool:
			items = append(items, fmt.Sprint(item))
		default:
			return nil, fmt.Errorf("spec.oaatItems[%d]: give each item as a string", i)
		}
	}
	if len(items) == 0 {
		c.warnf("has no oaatItems, so its Parent runs nothing until forEach.items has some")
	}
	return items, nil
}

// pod returns the template for an OaatType's Pods.
func (c *conversion) pod(source *unstructured.Unstructured) (map[string]any, error) {
	var t oaatType
	where := "OaatType " + source.GetName() + ": "
	if err := c.decode(source, where, &t); err != nil {
		return nil, err
	}
	given, _ := t.Spec.PodSpec["container"].(map[string]any)
	switch {
	case t.Spec.Type != "" && t.Spec.Type != "pod":
		return nil, fmt.Errorf("%sspec.type is %q, and only pod is known", where, t.Spec.Type)
	case given == nil || t.Spec.PodSpec["containers"] != nil:
		return nil, fmt.Errorf("%sspec.podspec must have one container, under the key container", where)
	case given["image"] == nil:
		return nil, fmt.Errorf("%sspec.podspec.container has no image", where)
	}
	if falsePlaceholder.Match(encode(t.Spec.PodSpec).Raw) {
		c.warnf("%s{{oaat_item}} stays as it is, as the old operator never replaced it: write %s in the Parent if the item is meant", where, itemExpression)
	}
	if policy := t.Spec.PodSpec["restartPolicy"]; policy != nil && policy != string(corev1.RestartPolicyNever) {
		c.warnf("%srestartPolicy %v is not carried over: an item's Pod never restarts", where, policy)
	}
	spec, _ := mapStrings(t.Spec.PodSpec, literal).(map[string]any)
	container, _ := spec["container"].(map[string]any)
	if err := fillInItem(container, given); err != nil {
		return nil, fmt.Errorf("%s%w", where, err)
	}
	if container["name"] == nil {
		container["name"] = "run"
	}
	delete(spec, "container")
	spec["containers"], spec["restartPolicy"] = []any{container}, string(corev1.RestartPolicyNever)
	if strings.Contains(string(encode(spec).Raw), placeholder) {
		c.warnf("%s%s outside command, args and env values stays as it is, as it did before", where, placeholder)
	}
	return map[string]any{"apiVersion": "v1", "kind": "Pod", "spec": spec}, nil
}

// fillInItem works from the given container, whose text is not yet escaped.
func fillInItem(container, given map[string]any) error {
	for _, field := range []string{"command", "args"} {
		if given[field] != nil {
			container[field] = mapStrings(given[field], withItem)
		}
	}
	variables, ok := given["env"].([]any)
	if !ok && given["env"] != nil {
		return errors.New("spec.podspec.container.env must be a list")
	}
	var env []any
	for _, entry := range variables {
		variable, _ := entry.(map[string]any)
		escaped, _ := mapStrings(variable, literal).(map[string]any)
		if value := variable["value"]; value != nil {
			escaped["value"] = mapStrings(value, withItem)
		}
		if variable["name"] != itemVariable {
			env = append(env, escaped)
		}
	}
	container["env"] = append(env, map[string]any{"name": itemVariable, "value": itemExpression})
	return nil
}

// withItem escapes text, and turns its placeholders into expressions.
func withItem(text string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, placeholder)
		if !found {
			return out.String() + literal(text)
		}
		// A $ just before an expression would escape it, and so goes inside.
		plain, expression := strings.TrimRight(before, "$"), itemExpression
		if dollars := before[len(plain):]; dollars != "" {
			expression = `${= "` + dollars + `" + item }`
		}
		out.WriteString(literal(plain) + expression)
		text = after
	}
}

// history reads a live group's status.
func (c *conversion) history(items []string) *v1alpha1.Seed {
	status, _ := c.source.Object["status"].(map[string]any)
	if running, _ := status["currently_running"].(string); running != "" {
		c.warnf("item %s is running, which cannot carry over, so it would run again: let it end, and convert again", running)
	}
	records, _ := status["items"].(map[string]any)
	var runs []v1alpha1.SeedRun
	for _, item := range slices.Sorted(maps.Keys(records)) {
		if !slices.Contains(items, item) {
			c.warnf("status.items.%s is not carried over, as oaatItems lacks it", item)
			continue
		}
		record, _ := records[item].(map[string]any)
		run := v1alpha1.SeedRun{Item: encode(item), LastSuccess: c.time(item, record, "last_success"), LastFailure: c.time(item, record, "last_failure")}
		if count := record["failure_count"]; count != nil && count != "" {
			failures, err := strconv.ParseUint(fmt.Sprint(count), 10, 30)
			if err != nil {
				c.warnf("status.items.%s.failure_count is not carried over: %v is no count", item, count)
			} else {
				run.FailuresInARow = int32(failures)
			}
		}
		if run.LastSuccess != nil || run.LastFailure != nil {
			runs = append(runs, run)
		}
	}
	if len(runs) == 0 {
		return nil
	}
	return &v1alpha1.Seed{Runs: runs}
}

// time reads Python's ISO forms, in UTC unless they say otherwise. The epoch is never.
func (c *conversion) time(item string, record map[string]any, field string) *metav1.Time {
	if record[field] == nil || record[field] == "" {
		return nil
	}
	text := fmt.Sprint(record[field])
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05"} {
		if t, err := time.Parse(layout, strings.Replace(text, " ", "T", 1)); err == nil && t.Unix() <= 0 {
			return nil
		} else if err == nil {
			return &metav1.Time{Time: t.UTC()}
		}
	}
	c.warnf("status.items.%s.%s is not carried over, so the item may run early: %q is no time", item, field, text)
	return nil
}
