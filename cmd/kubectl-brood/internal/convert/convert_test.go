package convert

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"brood.dev/brood/cmd/internal/manifest"
	"brood.dev/brood/reconcile/api/v1alpha1"
)

var now = time.Date(2025, 3, 1, 12, 0, 0, 0, time.UTC)

func read(text string) (objects []*unstructured.Unstructured, err error) {
	documents, err := manifest.Read([]string{"-"}, strings.NewReader(text), false)
	for _, d := range documents {
		objects = append(objects, d.Object)
	}
	return objects, err
}

// first returns the result of the first document.
func first(t *testing.T, text string) Result {
	t.Helper()
	objects, err := read(text)
	if err != nil {
		t.Fatal(err)
	}
	return All(objects, now, find)[0]
}

func mustConvert(t *testing.T, text string) *v1alpha1.Parent {
	t.Helper()
	result := first(t, text)
	if result.Err != nil {
		t.Fatal(result.Err)
	}
	return result.Parent
}

func expectYAML(t *testing.T, got any, want string) {
	t.Helper()
	var values [2]any
	encoded, err := json.Marshal(got)
	for i, text := range [][]byte{encoded, []byte(want)} {
		if err == nil {
			err = yaml.Unmarshal(text, &values[i])
		}
	}
	if diff := cmp.Diff(values[1], values[0]); diff != "" || err != nil {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func managed(spec string) string {
	return "apiVersion: jobsmanager.raczylo.com/v1beta1\nkind: ManagedJob\nmetadata: {name: w}\nspec: " + spec + "\n"
}

func oaat(group, podspec string) string {
	return "apiVersion: kawaja.net/v1\nkind: OaatGroup\n" + group +
		"\n---\napiVersion: kawaja.net/v1\nkind: OaatType\nmetadata: {name: t}\nspec: {type: pod, podspec: " + podspec + "}\n"
}

const (
	plainGroup = "metadata: {name: g}\nspec: {oaatType: t, oaatItems: [a]}"
	plainPod   = "{container: {name: c, image: i}}"
)

func TestOrderAndNames(t *testing.T) {
	for name, c := range map[string]struct{ groups, want string }{
		"a job waits for all earlier siblings": {
			`[{name: g, jobs: [{name: a}, {name: b, parallel: true}, {name: c}, {name: d}]}]`, "g: a: b: c:a,b d:c"},
		"a group's flag says nothing of its jobs": {
			`[{name: g, jobs: [{name: a}]}, {name: h, parallel: true, jobs: [{name: b}, {name: c}]}, {name: i, jobs: [{name: d}]}]`, "g: h: i:g,h a: b: c:b d:"},
		"brief names mean a sibling first, and full names any job": {
			`[{name: g, jobs: [{name: a}]}, {name: h, parallel: true, jobs: [{name: a}, {name: b, parallel: true, dependencies: [{name: a}, {name: w-g-a}]}]}]`,
			"g: h: g-a: h-a: b:h-a,g-a"},
		"a job with its group's name": {`[{name: x, jobs: [{name: x}, {name: x-x}]}]`, "x: x-x-2: x-x:x-x-2"},
		"names that are no labels":    {`[{name: My Group, jobs: [{name: a.b}]}]`, "my-group: a-b:"},
		"a finished job stands for no unfinished one": {
			`[{name: g, jobs: [{name: a}, {name: b, status: succeeded}, {name: c}]}]`, "g: a: b:a c:a,b"},
	} {
		t.Run(name, func(t *testing.T) {
			groups := strings.NewReplacer("jobs: [{", "jobs: [{image: i, ").Replace(c.groups)
			for _, later := range []string{"b", "c", "d", "x-x"} {
				groups = strings.ReplaceAll(groups, "}, {name: "+later, "}, {image: i, name: "+later)
			}
			spec := mustConvert(t, managed("{groups: "+groups+"}")).Spec
			var got []string
			for _, g := range spec.Groups {
				got = append(got, g.Name+":"+strings.Join(g.DependsOn, ","))
			}
			for _, child := range spec.Children {
				got = append(got, child.Name+":"+strings.Join(child.DependsOn, ","))
			}
			if got := strings.Join(got, " "); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestFewestDependenciesKeepTheWholeOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var s sequence
		var all []string
		before := map[string][]string{}
		for i := range 12 {
			e := &entry{step: string(rune('a' + i)), Parallel: random.IntN(2) == 0}
			var got, want []string
			for _, need := range s.next(e, false) {
				got = append(append(got, need), before[need]...)
			}
			if slices.Sort(got); !e.Parallel {
				want = all
			}
			if got = slices.Compact(got); !slices.Equal(got, want) {
				t.Fatalf("%+v waits for %v, want %v", e, got, want)
			}
			before[e.step], all = got, append(all, e.step)
		}
	}
}

func TestParametersAreInherited(t *testing.T) {
	rendered, err := render(mustConvert(t, managed(`
  params:
    env: [{name: A, value: workflow}, {name: B, value: workflow}]
    fromEnv: [{secretRef: {name: s}}]
    volumes: [{name: v, emptyDir: {}}]
    volumeMount: [{name: v, mountPath: /one}]
    imagePullSecrets: [{name: pull}]
    serviceAccount: outer
    labels: {team: data}
  groups:
  - name: g
    params: {serviceAccount: inner, imagePullPolicy: Always, volumeMounts: [{name: v, mountPath: /two}], annotations: {note: "${= x }"}}
    jobs:
    - {name: j, image: i, args: [sleep, 5], params: {env: [{name: B, value: job}], resources: {limits: {cpu: "1"}}}}`)))
	if err != nil {
		t.Fatal(err)
	}
	template, _, _ := unstructured.NestedMap(rendered[0].Object.Object, "spec", "template")
	expectYAML(t, template["spec"], `
restartPolicy: Never
serviceAccountName: inner
imagePullSecrets: [{name: pull}]
volumes: [{name: v, emptyDir: {}}]
containers:
- name: j
  image: i
  imagePullPolicy: Always
  args: [sleep, "5"]
  env: [{name: A, value: workflow}, {name: B, value: job}]
  envFrom: [{secretRef: {name: s}}]
  resources: {limits: {cpu: "1"}}
  volumeMounts: [{name: v, mountPath: /one}, {name: v, mountPath: /two}]`)
	if object := rendered[0].Object; object.GetLabels()["team"] != "data" || object.GetAnnotations()["note"] != "${= x }" {
		t.Errorf("got labels %v and annotations %v", object.GetLabels(), object.GetAnnotations())
	}
}

func TestTheInnermostResourcesLabelsAndAnnotationsReplaceTheOthers(t *testing.T) {
	level := func(name, size string) string {
		return fmt.Sprintf("{labels: {%[1]s: x}, annotations: {%[1]s: x}, resources: {limits: {example.com/%[1]s: %s}}}", name, size)
	}
	rendered, err := render(mustConvert(t, managed(`
  params: `+level("top", "1")+`
  groups:
  - {name: plain, jobs: [{name: a, image: i}]}
  - {name: mixed, jobs: [{name: b, image: i}, {name: c, image: i, params: `+level("job", "2")+`}]}
  - name: own
    params: `+level("group", "3")+`
    jobs:
    - {name: d, image: i}
    - {name: e, image: i, params: `+level("job", "2")+`}
    - {name: f, image: i, params: {labels: {}, resources: {}}}`)))
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for _, r := range rendered {
		containers, _, _ := unstructured.NestedSlice(r.Object.Object, "spec", "template", "spec", "containers")
		labels := r.Object.GetLabels()
		maps.DeleteFunc(labels, func(key, _ string) bool { return strings.HasPrefix(key, "brood.dev/") })
		got[r.Step.Child] = fmt.Sprint(labels, r.Object.GetAnnotations(), containers[0].(map[string]any)["resources"])
	}
	const top, job = "map[top:x] map[top:x] map[limits:map[example.com/top:1]]", "map[job:x] map[job:x] map[limits:map[example.com/job:2]]"
	want := map[string]string{
		"a": top, "b": top, "c": job, "d": "map[group:x] map[group:x] map[limits:map[example.com/group:3]]", "e": job, "f": "map[] map[group:x] <nil>",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestWhatNothingReplacesStaysADefaultAndZeroRetriesAreSix(t *testing.T) {
	expectYAML(t, mustConvert(t, managed(`
  retries: 0
  params: {labels: {team: data}}
  groups: [{name: g, jobs: [{name: a, image: i, params: {restartPolicy: OnFailure}}]}]`)).Spec, `
defaults: {labels: {team: data}, restartPolicy: Never}
groups: [{name: g}]
children: [{name: a, group: g, retries: 6, job: {image: i}}]`)
}

func TestFinishedJobsAreSeeded(t *testing.T) {
	var seeds []*v1alpha1.Seed
	for _, child := range mustConvert(t, managed(`
  groups:
  - {name: g, status: succeeded, jobs: [{name: a, image: i}]}
  - name: h
    jobs: [{name: b, image: i, status: failed}, {name: c, image: i, status: aborted, dependencies: [{name: b, status: succeeded}]}]`)).Spec.Children {
		seeds = append(seeds, child.Seed)
	}
	expectYAML(t, seeds, `[{runs: [{lastSuccess: "2025-03-01T12:00:00Z"}]}, {runs: [{lastFailure: "2025-03-01T12:00:00Z", failuresInARow: 2}]}, null]`)
}

func TestALiveOaatGroup(t *testing.T) {
	expectYAML(t, mustConvert(t, oaat(`
metadata:
  name: g
  namespace: ops
  uid: abc
  finalizers: [kopf.zalando.org/KopfFinalizerMarker]
  annotations: {pause_new_jobs: "yes", kopf.zalando.org/last-handled-configuration: "{}", owner: ops}
spec: {oaatType: t, oaatItems: [a, 7, never], failureCoolOff: "1h,\t5 mins"}
status:
  items:
    a: {last_success: "2025-01-02T03:04:05.678901+01:00", last_failure: "1970-01-01T00:00:00+00:00", failure_count: "0"}
    "7": {last_failure: "2025-01-02 03:04:05", failure_count: "4"}`,
		`{serviceAccountName: s, container: {name: c, image: i, args: ["x/%%oaat_item%%"], env: [{name: OAAT_ITEM, value: old}, {name: P, value: "%%oaat_item%%"}]}}`)), `
apiVersion: brood.dev/v1alpha1
kind: Parent
metadata: {name: g, namespace: ops, annotations: {owner: ops}}
spec:
  suspend: true
  children:
  - name: run
    forEach: {items: [a, "7", never]}
    parallelism: 1
    repeat: {every: 1h, failureCoolOff: "1h, 5 mins"}
    seed:
      runs:
      - {item: "7", lastFailure: "2025-01-02T03:04:05Z", failuresInARow: 4}
      - {item: a, lastSuccess: "2025-01-02T02:04:05Z"}
    template:
      apiVersion: v1
      kind: Pod
      spec:
        serviceAccountName: s
        restartPolicy: Never
        containers:
        - {name: c, image: i, args: ["x/${= item }"], env: [{name: P, value: "${= item }"}, {name: OAAT_ITEM, value: "${= item }"}]}`)
}

func TestWhatCannotCarryOverIsNamed(t *testing.T) {
	const job = `groups: [{name: g, jobs: [{name: a, image: i, %s}]}]`
	for want, text := range map[string]string{
		`unknown field "spec.groups[0].jobs[0].command"`: managed(fmt.Sprintf("{"+job+"}", "command: [x]")),
		"job a of group g is running":                    managed(fmt.Sprintf("{"+job+"}", "status: running")),
		`restartPolicy "Always"`:                         managed(fmt.Sprintf("{"+job+"}", "params: {restartPolicy: Always}")),
		"spec.retries is 500, and becomes 100":           managed(fmt.Sprintf("{retries: 500, "+job+"}", "")),
		`"OnFailure" becomes Never`:                      managed(fmt.Sprintf("{params: {restartPolicy: OnFailure}, "+job+"}", "params: {restartPolicy: OnFailure}")),
		"spec.retries is 0, which":                       managed(fmt.Sprintf("{retries: 0, "+job+"}", "")),
		"has no jobs":                                    managed("{}"),
		"spec.windows":                                   oaat("metadata: {name: g}\nspec: {oaatType: t, oaatItems: [a], windows: [{start: x}]}", plainPod),
		"has no oaatItems":                               oaat("metadata: {name: g}\nspec: {oaatType: t}", plainPod),
		"{{oaat_item}} stays":                            oaat(plainGroup, `{container: {image: i, args: ["{{oaat_item}}"]}}`),
		"outside command, args and env":                  oaat(plainGroup, `{container: {image: i, workingDir: "/%%oaat_item%%"}}`),
		`"yesterday" is no time`:                         oaat(plainGroup+"\nstatus: {items: {a: {last_success: yesterday}}}", plainPod),
		"status.items.gone":                              oaat(plainGroup+"\nstatus: {items: {gone: {}}}", plainPod),
		"no OaatGroup here uses it":                      "{apiVersion: kawaja.net/v1, kind: OaatType, metadata: {name: t}}",
		"is left out: only":                              "{apiVersion: v1, kind: ConfigMap, metadata: {name: t}}",
	} {
		if got := first(t, text); got.Err != nil || len(got.Warnings) != 1 || !strings.Contains(got.Warnings[0], want) {
			t.Errorf("got %q and error %v, want one warning with %q", got.Warnings, got.Err, want)
		}
	}
}

func TestWhatWouldRunWronglyIsRefused(t *testing.T) {
	for want, text := range map[string]string{
		`dependency "z": no job or group`: managed(`{groups: [{name: g, jobs: [{name: a, image: i, dependencies: [{name: z}]}]}]}`),
		"dependency cycle":                managed(`{groups: [{name: g, jobs: [{name: a, image: i, dependencies: [{name: b}]}, {name: b, image: i}]}]}`),
		"it could be g-a or h-a": managed(`{groups: [{name: g, jobs: [{name: a, image: i}]}, {name: h, jobs: [{name: a, image: i}]},
  {name: i, jobs: [{name: b, image: i, dependencies: [{name: a}]}]}]}`),
		"a name of its own":                managed(`{groups: [{name: g, jobs: [{name: a, image: i}, {name: a, image: i}]}]}`),
		"has no image":                     managed(`{groups: [{name: g, jobs: [{name: a}]}]}`),
		"spec.groups[0].jobs[0].parallel:": managed(`{groups: [{name: g, jobs: [{name: a, image: i, parallel: "true"}]}]}`),
		`OaatType "u" is not in`:           oaat("metadata: {name: g}\nspec: {oaatType: u}", plainPod),
		`"1h30" is not a duration`:         oaat("metadata: {name: g}\nspec: {oaatType: t, frequency: 1h30}", plainPod),
		"must have one container":          oaat(plainGroup, "{containers: [{image: i}]}"),
		`unknown field "spec.nodes"`:       oaat(plainGroup, "{nodes: 1, container: {image: i}}"),
	} {
		if got := first(t, text); got.Parent != nil || got.Err == nil || !strings.Contains(got.Err.Error(), want) {
			t.Errorf("got error %v, want one with %q", got.Err, want)
		}
	}
}

func FuzzEveryObjectGivesAParentAnErrorOrAWarning(f *testing.F) {
	f.Add(managed(`{retries: 2, params: {env: [{name: A, value: b}]}, groups: [{name: g, status: failed, jobs: [{name: a, image: i}, {name: g, image: i, dependencies: [{name: w-g-a}]}]}]}`))
	f.Add(oaat(plainGroup+"\nstatus: {items: {a: {last_success: '2025-01-01T00:00:00', failure_count: '1'}}}", `{container: {image: i, env: [null, {name: a, value: 1}]}}`))
	f.Fuzz(func(t *testing.T, text string) {
		objects, _ := read(text)
		again := All(objects, now, find)
		for i, result := range All(objects, now, find) {
			if !reflect.DeepEqual(result.Parent, again[i].Parent) || !slices.Equal(result.Warnings, again[i].Warnings) {
				t.Errorf("object %d: %+v, then %+v", i, again[i], result)
			}
			silent := result.Parent == nil && result.Err == nil && len(result.Warnings) == 0
			if result.Parent != nil && result.Err != nil || silent && kindOf(objects[i]) != oaatTypes {
				t.Errorf("object %d: %+v", i, result)
			}
		}
	})
}

func FuzzTextStaysText(f *testing.F) {
	for _, text := range []string{"plain", "${= 1 }", "$${= 1 }", "$%%oaat_item%%", "$$%%oaat_item%%${=", "${%%oaat_item%%=", "%%oaat_item%%%%oaat_item%%"} {
		f.Add(text, "${= item }")
	}
	f.Fuzz(func(t *testing.T, text, item string) {
		if text, item = strings.ToValidUTF8(text, "?"), strings.ToValidUTF8(item, "?"); len(text)+len(item) > 1000 {
			return
		}
		objects, _ := read(oaat(plainGroup, plainPod))
		objects[0].Object["spec"] = map[string]any{"oaatType": "t", "oaatItems": []any{item}}
		objects[1].Object["spec"] = map[string]any{"podspec": map[string]any{"container": map[string]any{"image": "i", "args": []any{text}, "workingDir": text}}}
		result := All(objects, now, find)[0]
		if result.Err != nil {
			t.Fatal(result.Err)
		}
		rendered, _ := render(result.Parent)
		containers, _, _ := unstructured.NestedSlice(rendered[0].Object.Object, "spec", "containers")
		container := containers[0].(map[string]any)
		if got, want := container["args"].([]any)[0], strings.ReplaceAll(text, placeholder, item); got != want || container["workingDir"] != text {
			t.Errorf("got %q and %q, want %q and %q", got, container["workingDir"], want, text)
		}
	})
}
