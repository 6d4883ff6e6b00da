package node

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// syncPod takes one step. The change that it makes brings the Pod back for the next.
func (s *simulator) syncPod(ctx context.Context, pod *corev1.Pod) (again time.Duration, err error) {
	b, err := behaviourOf(pod, s.script)
	if err != nil {
		return 0, err
	}
	switch {
	case pod.DeletionTimestamp != nil && !b.Linger:
		return 0, s.terminate(ctx, pod, b)
	case pod.DeletionTimestamp != nil || finished(pod) || b.Action == Hold:
		return 0, nil
	case pod.Spec.NodeName == "":
		return 0, s.schedule(ctx, pod)
	}

	if b.After > 0 && b.Action != Run && b.Action != PullError {
		started, _ := s.started.LoadOrStore(pod.UID, time.Now())
		if left := b.After - time.Since(started.(time.Time)); left > 0 {
			return left, s.report(ctx, pod, Run, "")
		}
	}
	return 0, s.report(ctx, pod, b.Action, b.Output)
}

func finished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

func (s *simulator) report(ctx context.Context, pod *corev1.Pod, action Action, output string) error {
	next := pod.DeepCopy()
	next.Status = Status(pod, action)
	if action == Succeed {
		next.Status.ContainerStatuses[0].State.Terminated.Message = output
	}
	if equality.Semantic.DeepEqual(pod.Status, next.Status) {
		return nil
	}
	_, err := s.client.CoreV1().Pods(pod.Namespace).UpdateStatus(ctx, next, metav1.UpdateOptions{})
	if err == nil && finished(next) {
		s.started.Delete(pod.UID)
	}
	return err
}

// schedule binds the Pod's claims, and then the Pod. A missing claim keeps it waiting.
func (s *simulator) schedule(ctx context.Context, pod *corev1.Pod) error {
	for _, volume := range pod.Spec.Volumes {
		if volume.PersistentVolumeClaim == nil {
			continue
		}
		claim, err := s.client.CoreV1().PersistentVolumeClaims(pod.Namespace).Get(ctx, volume.PersistentVolumeClaim.ClaimName, metav1.GetOptions{})
		if err != nil {
			return err
		}
		if err := s.bind(ctx, claim); err != nil {
			return err
		}
	}
	return s.client.CoreV1().Pods(pod.Namespace).Bind(ctx, &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Name: pod.Name, UID: pod.UID},
		Target:     corev1.ObjectReference{Kind: "Node", Name: Name},
	}, metav1.CreateOptions{})
}

// terminate does as a kubelet does. It reports a final phase, by the exit codes
// alone and for the generation that the deletion made. Then it deletes the Pod
// with a grace of 0, which moves deletionTimestamp to after the exit. The status
// of a Pod that had ended before stays as it is.
func (s *simulator) terminate(ctx context.Context, pod *corev1.Pod, b Behaviour) error {
	switch {
	case pod.Spec.NodeName == "":
		return nil
	case finished(pod):
		return s.client.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{
			GracePeriodSeconds: new(int64(0)),
			Preconditions:      metav1.NewUIDPreconditions(string(pod.UID)),
		})
	case (b.Graceful || pod.Spec.RestartPolicy == corev1.RestartPolicyAlways) && pod.Status.Phase == corev1.PodRunning:
		return s.report(ctx, pod, Succeed, "")
	}
	return s.report(ctx, pod, Fail, "")
}

// syncClaim binds a claim at once, unless its class waits for the first consumer.
func (s *simulator) syncClaim(ctx context.Context, claim *corev1.PersistentVolumeClaim) (again time.Duration, err error) {
	if name := claim.Spec.StorageClassName; name != nil && *name != "" {
		class, err := s.client.StorageV1().StorageClasses().Get(ctx, *name, metav1.GetOptions{})
		if err != nil && !apierrors.IsNotFound(err) {
			return 0, err
		}
		if err == nil && *class.VolumeBindingMode == storagev1.VolumeBindingWaitForFirstConsumer {
			return 0, nil
		}
	}
	return 0, s.bind(ctx, claim)
}

func (s *simulator) bind(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	if claim.Status.Phase != corev1.ClaimPending || claim.Annotations[Annotation] == string(Hold) {
		return nil
	}
	claim = claim.DeepCopy()
	claim.Status.Phase = corev1.ClaimBound
	claim.Status.AccessModes = claim.Spec.AccessModes
	claim.Status.Capacity = claim.Spec.Resources.Requests
	_, err := s.client.CoreV1().PersistentVolumeClaims(claim.Namespace).UpdateStatus(ctx, claim, metav1.UpdateOptions{})
	return err
}
