package plugin_test

import (
	"strings"
	"testing"

	"brood.dev/brood/test/controlplane"
	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
	"brood.dev/brood/test/proxy"
)

const shop = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {release: shop}}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}, annotations: {node.brood.dev/behaviour: pull-error}}
    spec: {containers: [{name: main, image: web}]}
---
{apiVersion: v1, kind: Secret, metadata: {name: key, labels: {release: shop}}}
`

func withInput(e *harness.Env, stdin string, args ...string) harness.Result {
	cmd := e.Command("kubectl-brood", args...)
	cmd.Stdin = strings.NewReader(stdin)
	return e.Run(cmd)
}

// awaitOutput runs a command until its output has every pattern.
func awaitOutput(e *harness.Env, command string, patterns ...string) {
	e.Eventually(func() error { return lacking(plugin(e, strings.Fields(command)...).Stdout, patterns) })
}

func TestThePluginNeedsNoBrood(t *testing.T) {
	t.Parallel()
	e := harness.NewBare(t, controlplane.Options{})
	e.StartNode(nil)
	file := e.WriteFile("shop.yaml", shop)
	wait := start(t, e, "wait", "-f", file)
	wait.waitOutput(`^File/shop.yaml +Pending +0/2 +Deployment/web: NotFound: it does not exist in namespace \S+`)
	expect(t, plugin(e, "wait", "deploy/web"), 1, `there is no Deployment "web"`)
	expect(t, plugin(e, "why", "web"), 1, `not installed.*KIND/NAME`)

	e.Apply(shop)
	awaitOutput(e, "tree deploy/web", `^Deployment/web +Degraded`, `^└─ ReplicaSet/web-`, `^   ├─ Pod/web-\S+ +Degraded +\S+ +ImagePullBackOff`, `^   └─ and 2 more`)
	const cause = `^Pod/web-\S+ cannot pull its image`
	expect(t, plugin(e, "why", "deployment", "web"), 0, `\ADeployment/web is Degraded`, cause, `The same goes for 2 more`)
	expect(t, plugin(e, "why", "-l", "release in (shop)"), 0, `is Degraded, with 1 of 2 children`, cause)
	expect(t, withInput(e, shop, "wait", "-f", "-", "--fail-after=0s"), 1, cause, `error: Deployment/web has been Degraded`)
	expect(t, plugin(e, "wait", "deploy/web", "--fail-after=0s", "-o", "json"), 1, `"phase":"Degraded","progress":"0/1","message":"ImagePullBackOff: Pod/web-`)
	expect(t, plugin(e, "tree", "-l", "release=other"), 0, `Pending +- +0/0: no children yet: nothing matches release=other`)

	e.Apply(strings.Replace(shop, "pull-error", "run", 1))
	expect(t, wait.result(), 0, `Ready +2/2`)
	expect(t, plugin(e, "wait", "deploy/web"), 0, `^Deployment/web +Ready +1/1`)
	expect(t, plugin(e, "wait", "-l", "release=shop"), 0, `Ready +2/2`)
	expect(t, plugin(e, "tree", "-f", file), 0, `^├─ Deployment/web +Ready`, `Pod/web-\S+ +Ready`, `^└─ Secret/key +Ready`)

	// With no such Service, the discovery of this group fails.
	e.Apply(`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.down.example.com},
  spec: {group: down.example.com, version: v1, groupPriorityMinimum: 1, versionPriority: 1, service: {namespace: default, name: absent}}}`)
	file = e.WriteFile("thing.yaml", `{apiVersion: down.example.com/v1, kind: Thing, metadata: {name: a}}`)
	awaitOutput(e, "tree -f "+file, `^└─ Thing/a +Unknown +- +Unreadable: cannot read Thing.down.example.com`)
}

func TestAWorkloadIsReadByItsNameAndItsPodsByItsSelector(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.StartNode(nil)
	e.Apply(shop)
	awaitOutput(e, "why deploy/web", `cannot pull its image`, `It is not counted, because it has no label brood.dev/parent`)
	seen, err := proxy.Start(e.Plane.Config())
	e.Must(err)
	t.Cleanup(seen.Close)
	expect(t, plugin(e, "why", "deploy/web", "--tail=0", "--kubeconfig", e.Kubeconfig(seen.Route(e.Plane.Config()))), 0, `cannot pull its image`)
	for resource, want := range map[string]string{"deployments": "metadata.name=web", "replicasets": "app=web", "pods": "app=web"} {
		requests := seen.Requests(proxy.Resource(resource))
		for _, r := range requests {
			if query := r.URL.Query(); query.Get("labelSelector")+query.Get("fieldSelector") != want {
				t.Errorf("%s is not narrowed to %s", r.URL, want)
			}
		}
		if len(requests) == 0 {
			t.Errorf("no request for %s was seen", resource)
		}
	}
}

func TestACustomResourceIsShownWithWhatItOwns(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.StartNode(nil)
	database := e.InstallKind("Database")
	main := e.Create(database.New("main").With(`status: {conditions: [{type: Ready, status: "False", reason: Creating}]}`))
	e.Create(harness.Deployment("server", "none").Behave("crash-loop").ControlledBy(main), harness.NewObject("v1", "ConfigMap", "unrelated"),
		harness.NewObject("v1", "ConfigMap", "settings").With(`metadata: {ownerReferences: [{apiVersion: %s, kind: Database, name: main, uid: %s}]}`, main.GetAPIVersion(), main.GetUID()))
	awaitOutput(e, "why "+database.Ref("main"), `\ADatabase/main is Degraded`, `^Pod/server-\S+ keeps crashing`, `of Deployment/server`)
	tree := e.KubectlBrood("tree", database.Ref("main"))
	if err := lacking(tree, []string{`^.─ ConfigMap/settings +Ready`, `^.─ Deployment/server`}); err != nil || strings.Contains(tree, "unrelated") {
		t.Errorf("%v; want only what it owns in:\n%s", err, tree)
	}

	e.Create(e.ParentKind(database, "database").With(`spec: {childKinds: [Pod], when: "false"}`))
	expect(t, plugin(e, "tree", database.Ref("main")), 0, `^.─ Deployment/server`, `^.─ ConfigMap/settings`, `is left alone`)
}

func TestAFileIsWaitedForWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	far := e.NewNamespace()
	e.Create(harness.NewObject("v1", "ConfigMap", "a"), harness.Pod("once", "none").After(node.Fail))
	far.Create(harness.NewObject("v1", "ConfigMap", "b"))
	const a = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n"
	elsewhere := a + a + "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: " + far.Namespace + "}}\n" +
		"---\n{apiVersion: v1, kind: Namespace, metadata: {name: " + far.Namespace + "}}"
	expect(t, withInput(e, elsewhere, "wait", "-f", "-"), 0, `^File/stdin +Ready +3/3`)
	expect(t, withInput(e, a+"---\n{apiVersion: no.example.com/v1, kind: Thing, metadata: {name: b}}", "why", "-f", "-"), 0,
		`is Pending, with 1 of 2`, `the server has no kind Thing.no.example.com`)
	expect(t, withInput(e, a+"---\n{apiVersion: v1, kind: Pod, metadata: {name: once}}", "wait", "-f", "-"), 1, `^Pod/once has failed`)
	expect(t, withInput(e, a+"---\n{apiVersion: v1, kind: Pod, metadata: {generateName: x}}", "wait", "-f", "-"), 1, `stdin:4: this Pod has no metadata.name`)
	expect(t, withInput(e, a+"---\nkind: [", "wait", "-f", "-"), 1, `error: stdin:`)
	expect(t, withInput(e, "", "wait", "-f", "-"), 1, `holds no objects`)
	expect(t, withInput(e, a, "wait", "-f", "-", "--kubeconfig", e.Kubeconfig(e.ServiceAccount("nobody"))), 1, `error: ConfigMap/a: cannot read ConfigMap: forbidden`)
	expect(t, plugin(e, "wait", "-l", ""), 1, `would select everything`)
	expect(t, plugin(e, "wait", "-l", "a in"), 1, `is no selector`)
	expect(t, plugin(e, "wait", "deploy", "-l", "a"), 1, `neither a name nor -f`)
}

func TestAParentIsJudgedAlikeByNameByFileAndByLabel(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	widgets := e.InstallKind("Widget")
	kind := e.Create(e.ParentKind(widgets, "widget").With(`spec: {childKinds: [Pod], statusTemplate: {phase: "${= phase }"}}`))
	e.StartBrood()
	e.Create(widgets.New("x").With(`metadata: {labels: {app: x, %s: outer}}`, harness.ParentLabel), harness.Parent("outer"),
		harness.Pod("work", "none").With(`metadata: {labels: {widget: x}}`).After(node.Run))
	e.WaitField(widgets.Ref("x"), "status.phase", "Running")
	widget := "{apiVersion: " + widgets.Group + "/v1, kind: Widget, metadata: {name: x}}"
	file := e.WriteFile("x.yaml", widget)
	var waits []*running
	for _, subject := range []string{widgets.Ref("x"), "-lapp=x", "-f" + file,
		"-f" + e.WriteFile("both.yaml", "{apiVersion: brood.dev/v1alpha1, kind: Parent, metadata: {name: outer}}\n---\n"+widget)} {
		waits = append(waits, start(t, e, "wait", subject))
		waits[len(waits)-1].waitOutput(`^\S+ +Running`)
	}
	e.SetPod("work", node.Fail)
	for _, wait := range waits {
		expect(t, wait.result(), 1, `^Pod/work has failed`)
	}

	e.Patch(kind.Ref(), `spec: {when: "parent."}`)
	awaitOutput(e, "tree -f "+file, `^└─ Widget/x +Unknown .*does not work`)
	expect(t, plugin(e, "why", widgets.Ref("x")), 0, `\AWidget/x is Unknown`, `does not work`, `It is counted by Parent/outer`)
	expect(t, plugin(e, "logs", "pod/work"), 1, `run kubectl brood why pod/work -n `+e.Namespace)
}

func TestParentKindsThatDivideAKindEachServeTheirOwn(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	shards := e.InstallKind("Shard")
	for _, tier := range []string{"a", "b"} {
		kind := e.ParentKind(shards, "shard").With(`spec: {childKinds: [ConfigMap], when: 'parent.metadata.labels.tier == "%s"',
  hook: {compatibility: Metacontroller, generateSelector: true, sync: {url: "http://127.0.0.1:1"}}}`, tier)
		kind.SetName(tier + "." + e.Namespace)
		e.Create(kind, shards.New("of-"+tier).With(`metadata: {labels: {tier: %s}, finalizers: [brood.dev/hook]}`, tier))
	}
	for _, name := range []string{"of-a", "of-b"} {
		awaitOutput(e, "tree "+name, `^Shard/`+name+` +Pending +\S+ +0/0: no children yet`)
		expect(t, plugin(e, "release", name), 0, `\ANo finalizer.*\n.*KIND/`+name)
		expect(t, plugin(e, "release", shards.Ref(name)), 0, `\AShard\S+/`+name+` released\n\z`)
	}

	// Judged alone, an object of the broken one would be Ready.
	e.Patch("parentkind/b."+e.Namespace, `spec: {childKinds: [NoSuchKind]}`)
	awaitOutput(e, "tree -f "+e.WriteFile("b.yaml", "{apiVersion: "+shards.Group+"/v1, kind: Shard, metadata: {name: of-b}}"), `^└─ Shard/of-b +Unknown .*does not work`)
}

func TestSelectedAndOwnedChildrenAreShownAndExplained(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.StartNode(nil)
	session := e.InstallKind("Session")
	e.Create(e.ParentKind(session, "session").With(`spec: {owned: true, childKinds: [ConfigMap]}`))
	e.StartBrood()
	e.Apply(shop)
	e.Create(harness.Parent("shop").With(`spec: {selector: {matchLabels: {release: shop}}}`),
		harness.NewObject("v1", "ConfigMap", "notes").ControlledBy(e.Create(session.New("mine"))))

	e.WaitProgress("shop", "Degraded", "0/1")
	awaitOutput(e, "tree shop", `^└─ Deployment/web +Degraded`, `Pod/web-\S+ +Degraded`, `and 2 more`)
	expect(t, plugin(e, "why", "shop"), 0, `cannot pull its image`, `is its child if it matches release=shop. These kinds were not looked at: Secret, `)
	expect(t, plugin(e, "why", "deploy/web"), 0, `It is counted by Parent/shop, because it matches release=shop`)
	expect(t, plugin(e, "why", "secret/key"), 0, `not counted by Parent/shop, because that parent does not look at the kind Secret`)
	expect(t, plugin(e, "tree", session.Ref("mine")), 0, `^└─ ConfigMap/notes +Ready`)
	expect(t, plugin(e, "why", "cm/notes"), 0, `It is counted by Session/mine, because it has it as an owner`)
}

func TestWhyNamesTheCauseThatTheStatusDoes(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.StartBrood()
	e.Kubectl("label", "namespace", e.Namespace, "pod-security.kubernetes.io/enforce=restricted")
	e.WaitPodsRefused("violates PodSecurity")
	e.Create(harness.Parent("work"), harness.Job("refused", "work"), harness.Job("also", "work").With("spec: {suspend: true}"))
	status := e.WaitStatus("work", func(s harness.Status) bool { return strings.Contains(s.Message, "violates PodSecurity") })
	type cause struct {
		Path            []struct{ Kind, Name string }
		Reason, Message string
	}
	first := decode[struct{ Causes []cause }](t, e.KubectlBrood("why", "work", "-o", "json")).Causes[0]
	leaf := first.Path[len(first.Path)-1]
	if want := leaf.Kind + "/" + leaf.Name + ": " + first.Reason + ": " + first.Message; !strings.HasPrefix(status.Message, want[:min(len(want), 150)]) {
		t.Errorf("the status says %q, and why %q", status.Message, want)
	}
	expect(t, plugin(e, "why", "job/refused"), 0, `\AJob/refused is Degraded.\n +FailedCreate: .*violates PodSecurity`)
}
