package declare

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/yaml"

	"brood.dev/brood/reconcile/api/v1alpha1"
)

func testParent(name string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "brood.dev/v1alpha1", "kind": "Parent",
		"metadata": map[string]any{
			"name": name, "namespace": "team", "uid": "uid-1", "resourceVersion": "7",
			"labels": map[string]any{"argocd.argoproj.io/instance": "shop"},
		},
		"spec":   map[string]any{"gpus": int64(2), "elsewhere": "kube-system", "code": "${= 1 }"},
		"status": map[string]any{"done": "2026-01-02T03:04:05Z"},
	}}
}

func parse(t *testing.T, spec string) *v1alpha1.Declaration {
	t.Helper()
	var d v1alpha1.Declaration
	if err := yaml.UnmarshalStrict([]byte(spec), &d); err != nil {
		t.Fatal(err)
	}
	return &d
}

func expand(t *testing.T, parent, spec string) (*Expansion, error) {
	t.Helper()
	w, err := Compile(parse(t, spec))
	if err != nil {
		return nil, err
	}
	obj := testParent(parent)
	return w.Expand(obj, v1alpha1.LabelParent, obj.GetUID())
}

func mustExpand(t *testing.T, parent, spec string) (*Expansion, []*Instance) {
	t.Helper()
	x, err := expand(t, parent, spec)
	if err != nil {
		t.Fatal(err)
	}
	var instances []*Instance
	for _, step := range x.Steps {
		instances = append(instances, step.Instances...)
	}
	return x, instances
}

func checkObject(t *testing.T, x *Expansion, in *Instance, try int32, want string) {
	t.Helper()
	object, err := x.Object(in, try)
	if err != nil {
		t.Fatal(err)
	}
	var got, wanted any
	want = strings.NewReplacer("NAME", in.Name(try), "INSTANCE", in.ID, "DIGEST", in.Digest).Replace(want)
	if err := yaml.Unmarshal([]byte(want), &wanted); err != nil {
		t.Fatal(err)
	}
	if err := yaml.Unmarshal([]byte(asText(object.Object)), &got); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(wanted, got); diff != "" {
		t.Error(diff)
	}
}

func TestJobInheritsOverThreeLevels(t *testing.T) {
	x, instances := mustExpand(t, "etl", `
defaults:
  image: base
  args: [outer]
  env: [{name: A, value: parent}, {name: B, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]
  tolerations: [{key: a}]
  volumeMounts: [{name: one, mountPath: /data}]
  resources: {limits: {cpu: 1, memory: 1Gi}}
  labels: {tier: parent}
groups:
- name: load
  defaults: {image: loader, env: [{name: B, value: group}], tolerations: [{key: b}], timeout: 1h 30m}
children:
- name: shard
  group: load
  forEach: {items: [7]}
  job:
    args: ["${= item }", "${= parent.spec.code }"]
    env: "${= [{'name': 'C', 'value': dyn(parent.spec.gpus)}] }"
    volumeMounts: [{name: two, mountPath: /data}]
    resources: {limits: {cpu: 2, nvidia.com/gpu: "${= parent.spec.gpus }"}}
`)
	checkObject(t, x, instances[0], 2, `
apiVersion: batch/v1
kind: Job
metadata:
  name: NAME
  namespace: team
  finalizers: [brood.dev/result]
  labels: {tier: parent, brood.dev/parent: etl, brood.dev/child: shard, brood.dev/instance: INSTANCE, brood.dev/try: "2"}
  ownerReferences: [{apiVersion: brood.dev/v1alpha1, kind: Parent, name: etl, uid: uid-1, controller: true, blockOwnerDeletion: true}]
spec:
  backoffLimit: 0
  activeDeadlineSeconds: 5400
  template:
    metadata:
      labels: {tier: parent, brood.dev/parent: etl, brood.dev/child: shard, brood.dev/instance: INSTANCE}
    spec:
      restartPolicy: Never
      tolerations: [{key: a}, {key: b}]
      containers:
      - name: shard
        image: loader
        args: ["7", "${= 1 }"]
        env: [{name: A, value: parent}, {name: B, value: group}, {name: C, value: "2"}]
        volumeMounts: [{name: two, mountPath: /data}]
        resources: {limits: {cpu: 2, memory: 1Gi, nvidia.com/gpu: 2}}
`)
}

func TestCronJobPassesLabelsToItsJobsAndPods(t *testing.T) {
	x, instances := mustExpand(t, "etl", `
children:
- name: tick
  template:
    apiVersion: batch/v1
    kind: CronJob
    metadata: {name: tick, creationTimestamp: null}
    spec: {jobTemplate: {spec: {template: {spec: {containers: []}}}}}
    status: {}
`)
	checkObject(t, x, instances[0], 0, `
apiVersion: batch/v1
kind: CronJob
metadata:
  name: tick
  namespace: team
  labels: {brood.dev/parent: etl, brood.dev/child: tick, brood.dev/instance: INSTANCE, brood.dev/applied: DIGEST}
  ownerReferences: [{apiVersion: brood.dev/v1alpha1, kind: Parent, name: etl, uid: uid-1, controller: true, blockOwnerDeletion: true}]
spec:
  jobTemplate:
    metadata: {labels: {brood.dev/parent: etl, brood.dev/child: tick}}
    spec:
      template:
        metadata: {labels: {brood.dev/parent: etl, brood.dev/child: tick}}
        spec: {containers: []}
`)
}

func TestFaultsAreNamed(t *testing.T) {
	const job, configMap = "job: {image: x}", "apiVersion: v1, kind: ConfigMap"
	one := func(fields string) string { return "children: [{name: a, " + fields + "}]" }
	for spec, want := range map[string]string{
		"{groups: [{name: a}], " + one(job) + "}":                              `duplicate name "a"`,
		one("dependsOn: [b], " + job):                                          `spec.children[a].dependsOn: unknown child or group "b"`,
		one("group: g, " + job):                                                `spec.children[a].group: unknown group "g"`,
		one("dependsOn: [a], " + job):                                          "cycle: a needs a",
		"{groups: [{name: g}], " + one("group: g, dependsOn: [g], "+job) + "}": "cycle: a needs g needs a",
		"children: [{name: A_b, " + job + "}]":                                 `"A_b" is not a valid name`,
		one("retries: 1"):                                                      "give either job or template",
		one("job: {}"):                                                         "spec.children[a].job: has no image",
		one("job: {image: '${= parent.spec.image }'}"):                         "spec.children[a].job.image: no such key: image",
		one("job: {image: '${= item }'}"):                                      "undeclared reference to 'item'",
		one("job: {image: x, env: [{name: a, vaule: b}]}"):                     `spec.children[a].job: unknown field "env[0].vaule"`,
		one("job: {image: x, restartPolicy: Always}"):                          "write Never or OnFailure",
		one("job: {image: x, timeout: -5m}"):                                   `job.timeout: "-5m" is not a duration`,
		one("repeat: {every: 1h30}, " + job):                                   `repeat.every: "1h30" is not a duration`,
		one("repeat: {every: '${= parent.spec.gpus }'}, " + job):               `repeat.every: "2" is not a duration`,
		one("repeat: {every: 1h}, template: {apiVersion: v1, kind: Pod}"):      "only a run-once child can have repeat",
		one("forEach: {expression: parent.spec.gpus}, " + job):                 "forEach.expression: must give a list",
		one("forEach: {items: [{a: 1}]}, job: {image: '${= item.b }'}"):        `(item {"a":1})`,
		one("when: parent.spec.gpus, " + job):                                  "when: must be true or false",
		one("seed: {expression: \"[{'sucess': 1}]\"}, " + job):                 `unknown field "[0].sucess"`,
		one("template: {kind: Pod}"):                                           "give apiVersion and kind",
		one("template: {apiVersion: \"${= 'brood.dev/v1' }\", kind: Parent}"):  "cannot create a Parent",

		one("template: {" + configMap + ", metadata: {namespace: '${= parent.spec.elsewhere }'}}"): "parent's namespace only",
		one("forEach: {}, " + job):                                                               "give forEach either items or expression",
		one("retries: 1, template: {" + configMap + "}"):                                         "only a run-once child can have repeat, retries",
		"{defaults: {args: ['${= item }']}, " + one(job) + "}":                                   "spec.children[a]: has no forEach",
		"{groups: [{name: g, defaults: {args: ['${= item }']}}], " + one("group: g, "+job) + "}": "spec.groups[g].defaults.args[0]",
		one("template: {" + configMap + ", metadata: {ownerReferences: []}}"):                    `unknown field "ownerReferences"`,
		one("template: {" + configMap + ", metadata: {name: ../x}}"):                             "is not a valid name",
		one("template: {" + configMap + ", metadata: {finalizers: [brood.dev/result]}}"):         "one of Brood's own",
		one("job: {image: x, labels: {brood.dev/parent-namespace: b}}"):                          "is Brood's to set",
		one("forEach: {items: [p, q]}, template: {" + configMap + ", metadata: {name: c}}"):      "a[p] and a[q] are both ConfigMap/c",
	} {
		if _, err := expand(t, "etl", spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n got %v\nwant %s", spec, err, want)
		}
	}
}

func TestWhenAndEqualItemsLeaveInstancesOut(t *testing.T) {
	_, instances := mustExpand(t, "etl", `
children:
- {name: guarded, when: has(parent.spec.list), forEach: {expression: parent.spec.list}, job: {image: x}}
- {name: some, when: item != 'b', forEach: {items: [a, b, c, a]}, job: {image: x}}
- {name: none, forEach: {items: []}, job: {image: x}}
`)
	if got := fmt.Sprint(instances); got != "[some[a] some[c]]" {
		t.Errorf("got %s", got)
	}
}

func TestNamesAreValidAndDistinct(t *testing.T) {
	long := strings.Repeat("p", 99)
	items := fmt.Sprintf(`["My Photos/2024", "my-photos-2024", "", "日本", "%s1", "%s2", {a: 1}, "%s"]`, long, long, strings.Repeat("<", 60))
	names, ids := map[string]bool{}, map[string]bool{}
	for _, parent := range []string{long + "1", long + "2", "a", "a-b", "9.lives"} {
		x, instances := mustExpand(t, parent, `
children:
- {name: c, job: {image: x}}
- {name: b-c, job: {image: x}}
- {name: a-b, forEach: {items: [c]}, job: {image: x}}
- {name: a, forEach: {items: [b-c]}, job: {image: x}}
- {name: named, template: {apiVersion: batch/v1, kind: Job, metadata: {name: "j${= parent.metadata.name.replace('.', '').reverse() }"}}}
- {name: each, forEach: {items: `+items+`}, job: {image: x}}`)
		clear(ids)
		for _, in := range instances {
			if ids[in.ID] || encodedLength(in.Item) > maxItemBytes {
				t.Errorf("%s: its ID is taken, or its item too long", in.Key)
			}
			ids[in.ID] = true
			for _, try := range []int32{2, 1 << 29} {
				object, _ := x.Object(in, try)
				problems := validation.IsDNS1035Label(object.GetName())
				for _, value := range object.GetLabels() {
					problems = append(problems, validation.IsValidLabelValue(value)...)
				}
				if len(problems) > 0 || names[object.GetName()] {
					t.Errorf("%s is taken or invalid: %v", object.GetName(), problems)
				}
				names[object.GetName()] = true
			}
		}
	}
}

// A release that changed these would make every long-lived child anew.
func TestNamesNeverChange(t *testing.T) {
	_, instances := mustExpand(t, "nightly", `
children:
- {name: settings, template: {apiVersion: v1, kind: ConfigMap}}
- {name: backup, forEach: {items: [My Photos/2024]}, job: {image: x}}`)
	got := []string{instances[0].Name(0), instances[1].Name(1), instances[1].Name(12), instances[1].ID}
	want := []string{"nightly-settings-rmobrhku", "nightly-backup-my-photos-2024-gxdxnkk2", "nightly-backup-my-photos-2024-gxdxnkk2-12", "2jwfpscljslmr6nz"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestStatusWritesChangeNothingUnlessStatusIsRead(t *testing.T) {
	for spec, want := range map[string]bool{
		"children: [{name: a, job: {image: x}}]":                           false,
		"children: [{name: a, when: has(parent.status), job: {image: x}}]": true,
	} {
		d := parse(t, spec)
		written := testParent("etl")
		written.SetResourceVersion("8")
		written.Object["status"] = map[string]any{"phase": "Ready"}
		if got := InputDigest(d, written) != InputDigest(d, testParent("etl")); got != want {
			t.Errorf("%s: digest changed = %t", spec, got)
		}
	}
}

func TestSeedsFollowTheLaterTime(t *testing.T) {
	_, instances := mustExpand(t, "etl", `
children:
- name: a
  job: {image: x}
  forEach: {items: [good, bad, new]}
  seed:
    runs:
    - {item: good, lastSuccess: "2026-01-02T00:00:00Z", lastFailure: "2026-01-01T00:00:00Z", failuresInARow: 4}
    - {item: bad, lastSuccess: "2026-01-01T00:00:00Z", lastFailure: "2026-01-02T00:00:00Z"}
- {name: b, job: {image: x}, seed: {expression: "[{'lastSuccess': parent.status.done}]"}}`)
	good, bad, fresh, computed := instances[0].Seed, instances[1].Seed, instances[2].Seed, instances[3].Seed
	if good.FailuresInARow != 0 || bad.FailuresInARow != 1 || fresh != nil || computed.LastSuccess.Second() != 5 {
		t.Errorf("got %+v, %+v, %+v, %+v", good, bad, fresh, computed)
	}
}

func TestDefaultsMayUseItemWhereThereIsOne(t *testing.T) {
	_, instances := mustExpand(t, "etl", `
defaults: {image: x, args: "${= ['a'].map(item, item) }"}
groups: [{name: g, defaults: {command: ["${= item }"]}}]
children:
- {name: each, group: g, forEach: {items: [p]}, job: {}}
- {name: plain, group: g, template: {apiVersion: v1, kind: ConfigMap}}
- {name: outside, job: {}}`)
	if len(instances) != 3 {
		t.Errorf("got %s", instances)
	}
}
