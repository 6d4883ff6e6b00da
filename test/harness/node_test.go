package harness_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"brood.dev/brood/test/harness"
	"brood.dev/brood/test/node"
)

func TestMain(m *testing.M) { harness.Main(m) }

func TestNodeRunsWorkloadsThroughTheRealControllers(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.StartNode(func(pod *corev1.Pod) node.Behaviour {
		if pod.Labels["job-name"] == "bad" {
			return node.Behaviour{Action: node.Fail}
		}
		return node.Behaviour{}
	})
	e.Create(harness.Deployment("web", "p"), harness.Job("good", "p").Behave("succeed 100ms"), harness.Job("bad", "p"))
	e.WaitField("deployment/web", "status.availableReplicas", "1")
	e.WaitField("job/good", "status.succeeded", "1")
	e.WaitField("job/bad", "status.failed", "1")

	e.Delete("deployment/web")
	e.Until("the garbage collector and the node have removed its Pod", func() bool { return len(e.List("pods", "app=web")) == 0 })
}

func TestNodeFollowsAPodsAnnotation(t *testing.T) {
	t.Parallel()
	e, elsewhere := harness.New(t), harness.New(t)
	e.StartNode(nil)
	elsewhere.Create(harness.Pod("a", "p"))
	e.Create(harness.Pod("held", "p").Behave("hold"), harness.Pod("a", "p").Behave("pull-error"))

	waiting := func(reason string) func(harness.Object) bool {
		return func(o harness.Object) bool {
			var pod corev1.Pod
			o.Into(&pod)
			all := pod.Status.ContainerStatuses
			return len(all) == 1 && all[0].State.Waiting != nil && all[0].State.Waiting.Reason == reason
		}
	}
	e.WaitFor("pod/a", waiting("ImagePullBackOff"))
	e.Behave("pod/a", "crash-loop linger")
	e.WaitFor("pod/a", waiting("CrashLoopBackOff"))

	e.Delete("pod/a")
	e.Create(harness.Pod("later", "p"))
	e.WaitField("pod/later", "status.phase", "Succeeded")
	for _, pod := range []harness.Object{e.Get("pod/held"), elsewhere.Get("pod/a")} {
		if pod.Field("spec.nodeName") != "" {
			t.Errorf("the node took %s in %s", pod.Ref(), pod.GetNamespace())
		}
	}
	e.Behave("pod/a", "run")
	e.WaitGone("pod/a")
}

func TestNodeBindsClaims(t *testing.T) {
	t.Parallel()
	e := harness.New(t)
	e.StartNode(nil)
	claim := func(name string) harness.Object {
		return harness.NewObject("v1", "PersistentVolumeClaim", name).
			With(`spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}`)
	}
	e.Create(
		harness.NewObject("storage.k8s.io/v1", "StorageClass", "late").With(`{provisioner: none, volumeBindingMode: WaitForFirstConsumer}`),
		claim("late").With(`spec: {storageClassName: late}`),
		claim("prompt"),
	)
	e.WaitField("persistentvolumeclaim/prompt", "status.phase", "Bound")
	e.WaitField("persistentvolumeclaim/late", "status.phase", "Pending")
	e.Create(harness.Pod("user", "p").With(`spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: late}}]}`))
	e.WaitField("persistentvolumeclaim/late", "status.phase", "Bound")
}
