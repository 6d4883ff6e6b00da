package kube

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// SucceededPods lists the Pods that have some labels and have succeeded. If
// cached, the server answers at once from its cache, which may lack the latest.
func (c *Client) SucceededPods(ctx context.Context, namespace, labels string, cached bool) ([]corev1.Pod, error) {
	options := metav1.ListOptions{LabelSelector: labels, FieldSelector: "status.phase=" + string(corev1.PodSucceeded)}
	if cached {
		options.ResourceVersion = "0"
	}
	list, err := c.children.Resource(corev1.SchemeGroupVersion.WithResource("pods")).Namespace(namespace).List(ctx, options)
	if err != nil {
		return nil, err
	}
	var pods corev1.PodList
	err = runtime.DefaultUnstructuredConverter.FromUnstructured(list.UnstructuredContent(), &pods)
	return pods.Items, err
}
