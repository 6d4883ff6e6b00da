package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"brood.dev/brood/test/node"
)

const (
	crowd       = 10000
	asksInRound = 5
)

var plugin = subject{title: "The plugin", program: "kubectl-brood"}

// why times the plugin's answer about one Deployment in a crowded namespace. No controller runs.
func why(ctx context.Context, c *cluster) (*report, error) {
	if err := c.addUnrelated(ctx, c.scaled(crowd)); err != nil {
		return nil, err
	}
	if err := c.addStuckDeployment(ctx); err != nil {
		return nil, err
	}
	var times samples
	for range asksInRound * c.rounds {
		cmd := c.plane.Kubectl(ctx, "why", "deploy/web")
		cmd.Path = filepath.Join(c.bin, plugin.program)
		began := time.Now()
		out, err := cmd.CombinedOutput()
		times = append(times, time.Since(began).Seconds())
		if err != nil {
			return nil, fmt.Errorf("why deploy/web: %w\n%s", err, out)
		}
		if !strings.Contains(string(out), "Pod/web-1-a cannot pull its image") {
			return nil, fmt.Errorf("why deploy/web does not name the cause:\n%s", out)
		}
	}
	r := new(report)
	r.say("`why deploy/web` among %d other Pods, from the start of the process to its end, %d times: the slowest took "+inSeconds+".", c.scaled(crowd), len(times), times.quantile(1))
	r.under(plugin, "Answer, median", inSeconds, times.median(), 1)
	return r, nil
}

// addStuckDeployment does what the Deployment's controllers and a kubelet would.
func (c *cluster) addStuckDeployment(ctx context.Context) error {
	labels := map[string]string{"app": "web"}
	selector := &metav1.LabelSelector{MatchLabels: labels}
	template := corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: labels},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "web:none"}}},
	}
	below := func(owner metav1.Object, kind, name string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Name: name, Labels: labels, OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(owner, appsv1.SchemeGroupVersion.WithKind(kind))}}
	}
	deployment, err := c.typed.AppsV1().Deployments(home).Create(ctx,
		&appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Name: "web"}, Spec: appsv1.DeploymentSpec{Selector: selector, Template: template}}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	replicaSet, err := c.typed.AppsV1().ReplicaSets(home).Create(ctx,
		&appsv1.ReplicaSet{ObjectMeta: below(deployment, "Deployment", "web-1"), Spec: appsv1.ReplicaSetSpec{Selector: selector, Template: template}}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	pods := c.typed.CoreV1().Pods(home)
	pod, err := pods.Create(ctx, &corev1.Pod{ObjectMeta: below(replicaSet, "ReplicaSet", "web-1-a"), Spec: template.Spec}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	pod.Status = node.Status(pod, node.PullError)
	_, err = pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	return err
}
