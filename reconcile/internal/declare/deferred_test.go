package declare

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestFaultsOfWorkflowsAreFoundBeforeAnythingRuns(t *testing.T) {
	const service = "template: {apiVersion: v1, kind: Service}"
	for _, c := range []struct{ head, child, want string }{
		{child: `job: {args: ["${= steps.nobody.output }"]}`, want: "no child has that name"},
		{child: `job: {args: ["${= steps.g.state }"]}`, want: "which is a group"},
		{child: `job: {args: ["${= steps[parent.metadata.name].state }"]}`, want: "computed name"},
		{child: `job: {args: ["${= steps.x.state }"]}`, want: "which is itself"},
		{child: `job: {args: ["${= steps.one.outptu }"]}`, want: `steps.one has no field "outptu"`},
		{child: `job: {args: ["${= steps.many.output }"]}`, want: "use one of state, instances"},
		{child: `job: {args: ["${= steps.svc.output }"]}`, want: "steps.svc has no output"},
		{child: `job: {args: ["${= steps.one.object }"]}`, want: "steps.one has no object"},
		{child: `job: {args: ["${= round.count }"]}`, want: `no field "count"`},
		{child: `job: {args: ["${= steps.one.output }", "${= parent.spec.nothing }"]}`, want: "no such key: nothing"},
		{child: `job: {args: ["${= steps.one.output }"], container: {workdir: /}}`, want: "workdir"},
		{child: `job: {pod: {containers: []}}`, want: "pod cannot have containers"},
		{child: `job: {pod: [a]}`, want: "give a map"},
		{child: `job: {ttlSecondsAfterFinished: -1}`, want: "must not be negative"},
		{child: `template: {apiVersion: v1, kind: "${= steps.one.output }"}`, want: "write out its apiVersion and kind"},
		{child: `repeat: {every: 1h}, job: {args: ["${= round.number }"]}`, want: "can read round"},
		{child: `when: round.number > 1, ` + service, want: "can read round"},
		{child: `repeat: {every: 1h}, rerun: OnChange, job: {}`, want: "can have rerun"},
		{child: `rerun: Always, job: {}`, want: "write OnChange"},
		{child: `dependsOn: [one], runOn: Always, ` + service, want: "can have runOn"},
		{child: `runOn: Failure, job: {}`, want: "give dependsOn"},
		{child: `group: g, job: {args: ["${= steps.after.state }"]}`, want: "dependency cycle"},
		{head: `schedule: {cron: "0 25 * * *"}`, want: "spec.schedule.cron"},
		{head: `schedule: {cron: "0 0 30 2 *"}`, want: "never fires"},
		{head: `schedule: {cron: "TZ=UTC"}`, want: "use timeZone"},
		{head: `schedule: {cron: "${= parent.spec.gpus }"}`, want: `"2" is no schedule`},
		{head: `schedule: {cron: "@daily", timeZone: Mars/Olympus}`, want: "is no time zone"},
		{head: `schedule: {cron: "@daily", timeZone: Local}`, want: "is no time zone"},
		{head: `schedule: {cron: "@daily", overlap: Allow}`, want: "write Skip or Replace"},
		{head: `roundTimeout: "7"`, want: "spec.roundTimeout"},
	} {
		if c.child == "" {
			c.child = "job: {}"
		}
		_, err := expand(t, "p", fmt.Sprintf(`%s
defaults: {image: x}
groups: [{name: g}]
children:
- {name: one, job: {}}
- {name: many, forEach: {items: [1]}, job: {}}
- {name: svc, %s}
- {name: after, dependsOn: [g], job: {}}
- {name: x, %s}`, c.head, service, c.child))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s%s: got %v, want %q", c.head, c.child, err, c.want)
		}
	}
}

func TestNamingAStepIsDependingOnIt(t *testing.T) {
	x, _ := mustExpand(t, "p", `
defaults: {image: x}
children:
- {name: reader, when: 'steps["a-b"].state != "Skipped"', job: {args: ['${= steps.?c.?output.orValue("") }', "${= [1].map(steps, steps + 1)[0] }"]}}
- {name: a-b, job: {}}
- {name: c, job: {args: ["${= [1].map(round, round)[0] }"]}}`)
	ab, c, reader := x.Steps[0], x.Steps[1], x.Steps[2]
	if !slices.Equal(reader.Needs, []string{"a-b", "c"}) || ab.OutputRead || !c.OutputRead || c.Placeholder != nil {
		t.Errorf("steps %+v, %+v, %+v", ab, c, reader)
	}
	object, err := x.Object(reader.Placeholder, 1)
	if err != nil || !strings.Contains(asText(object.Object), `"args":["${= steps.?c.?output.orValue(\"\") }","2"]`) {
		t.Errorf("the placeholder is %v, %v", object, err)
	}
}

func TestPodAndContainerInheritAndNamedFieldsWin(t *testing.T) {
	x, instances := mustExpand(t, "p", `
defaults:
  image: named
  env: [{name: A, value: named}]
  pod: {securityContext: {runAsNonRoot: true}, restartPolicy: OnFailure, serviceAccountName: loses}
  container: {workingDir: /outer, securityContext: {allowPrivilegeEscalation: false}}
children:
- name: a
  job:
    serviceAccountName: wins
    ttlSecondsAfterFinished: "${= parent.spec.gpus }"
    pod: {securityContext: {runAsUser: 7}}
    container: {image: loses, workingDir: /inner, env: [{name: A, value: loses}, {name: B, value: 1}]}`)
	object, err := x.Object(instances[0], 1)
	if err != nil {
		t.Fatal(err)
	}
	const want = `{"containers":[{"env":[{"name":"A","value":"named"},{"name":"B","value":"1"}],"image":"named","name":"a",` +
		`"securityContext":{"allowPrivilegeEscalation":false},"workingDir":"/inner"}],"restartPolicy":"OnFailure",` +
		`"securityContext":{"runAsNonRoot":true,"runAsUser":7},"serviceAccountName":"wins"}`
	if got := asText(mapAt(object.Object, "spec", "template", "spec")); got != want || mapAt(object.Object, "spec")[ttlField] != int64(2) {
		t.Errorf("got %s", asText(object.Object))
	}
}
