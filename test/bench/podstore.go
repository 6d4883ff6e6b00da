package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/uuid"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/yaml"

	"brood.dev/brood/test/controlplane"
	"brood.dev/brood/test/internal/process"
	"brood.dev/brood/test/node"
)

// podsInTransaction stays under etcd's limit of 128 operations.
const podsInTransaction = 100

var (
	//go:embed manifests/pod.yaml
	podManifest []byte

	storedForm = protobuf.NewSerializer(scheme.Scheme, scheme.Scheme)
	asKubelet  = metav1.PatchOptions{FieldManager: "kubelet"}
)

// podStore is the etcd in which the API server keeps Pods and Events. Writing them there
// is many times cheaper than creating them, and watches see them all the same.
type podStore struct {
	etcd *process.Process
	url  string
	// running and ended are one Pod as the API server stored it, and endPatch leads from one to the other.
	running, ended *corev1.Pod
	endPatch       []byte
	servedBytes    int
}

// pod is how one Pod differs from the model.
type pod struct {
	name, label, parent string
	ended               bool
	owner               *metav1.OwnerReference
}

func startPodStore(ctx context.Context, dir string) (*podStore, error) {
	bin, err := controlplane.FindBinaries(ctx, os.Stderr)
	if err != nil {
		return nil, err
	}
	var urls [2]string
	for i := range urls {
		addr, err := process.FreeAddress()
		if err != nil {
			return nil, err
		}
		urls[i] = "http://" + addr.String()
	}
	s, peer := &podStore{url: urls[0]}, urls[1]
	s.etcd, err = process.Start(filepath.Join(dir, "etcd.log"), nil, bin.Etcd,
		"--data-dir="+filepath.Join(dir, "etcd"), "--listen-client-urls="+s.url, "--advertise-client-urls="+s.url,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer,
		"--log-level=error", "--unsafe-no-fsync", fmt.Sprint("--quota-backend-bytes=", int64(8<<30)))
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if err := s.etcd.Await(ctx, process.Answers(s.url+"/health")); err != nil {
		s.etcd.Kill()
		return nil, err
	}
	return s, nil
}

// learn takes one Pod through its life, so that copies have the server's own defaults and managed fields.
func (s *podStore) learn(ctx context.Context, pods corev1client.PodInterface) (err error) {
	model := new(corev1.Pod)
	if err := yaml.UnmarshalStrict(podManifest, model); err != nil {
		return err
	}
	if model, err = pods.Create(ctx, model, metav1.CreateOptions{}); err != nil {
		return err
	}
	model.Status.HostIP, model.Status.PodIP = "10.0.3.17", "10.244.17.42"
	if s.running, err = pods.Patch(ctx, model.Name, types.MergePatchType, statusPatch(node.Status(model, node.Run)), asKubelet, "status"); err != nil {
		return err
	}
	s.endPatch = statusPatch(node.Status(s.running, node.Succeed))
	if s.ended, err = pods.Patch(ctx, model.Name, types.MergePatchType, s.endPatch, asKubelet, "status"); err != nil {
		return err
	}
	served, err := json.Marshal(s.stamp(pod{name: "parent-0-0", label: builtIn.label, parent: "parent-0"}))
	if err != nil {
		return err
	}
	s.servedBytes = len(served)
	return pods.Delete(ctx, model.Name, *metav1.NewDeleteOptions(0))
}

func statusPatch[S corev1.PodStatus | batchv1.JobStatus](status S) []byte {
	patch, _ := json.Marshal(map[string]S{"status": status}) // API types always encode.
	return patch
}

func (s *podStore) stamp(p pod) *corev1.Pod {
	obj := *s.running
	if p.ended {
		obj = *s.ended
	}
	obj.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"}
	obj.Name, obj.ResourceVersion = p.name, ""
	obj.UID = types.UID(uuid.NewSHA1(uuid.Nil, []byte(p.name)).String())
	if p.label != "" {
		obj.Labels = maps.Clone(obj.Labels)
		obj.Labels[p.label] = p.parent
	}
	if p.owner != nil {
		obj.OwnerReferences = []metav1.OwnerReference{*p.owner}
	}
	return &obj
}

// put stores Pods, and returns the resource version that has them all.
func (s *podStore) put(ctx context.Context, pods []pod) (version string, err error) {
	for batch := range slices.Chunk(pods, podsInTransaction) {
		byKey := make(map[string]runtime.Object, len(batch))
		for _, p := range batch {
			byKey["/registry/pods/"+home+"/"+p.name] = s.stamp(p)
		}
		if version, err = s.commit(ctx, byKey); err != nil {
			return "", fmt.Errorf("storing Pods: %w", err)
		}
	}
	return version, nil
}

func (s *podStore) commit(ctx context.Context, byKey map[string]runtime.Object) (string, error) {
	type operation struct {
		Put struct {
			Key   []byte `json:"key"`
			Value []byte `json:"value"`
		} `json:"requestPut"`
	}
	puts := make([]operation, len(byKey))
	for i, key := range slices.Sorted(maps.Keys(byKey)) {
		value, err := runtime.Encode(storedForm, byKey[key])
		if err != nil {
			return "", err
		}
		puts[i].Put.Key, puts[i].Put.Value = []byte(key), value
	}
	body, err := json.Marshal(map[string][]operation{"success": puts})
	if err != nil {
		return "", err
	}
	data, err := process.Fetch(ctx, http.MethodPost, s.url+"/v3/kv/txn", bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	var reply struct{ Header struct{ Revision string } }
	err = json.Unmarshal(data, &reply)
	return reply.Header.Revision, err
}
