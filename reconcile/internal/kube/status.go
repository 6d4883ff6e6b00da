package kube

import (
	"context"
	"encoding/json"
	"fmt"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"brood.dev/brood/index"
	"brood.dev/brood/watch"
)

type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

// Status replaces an object's status, and returns the object as stored.
//
// It fails with a conflict unless the object is still at the version that the
// status was made from. That keeps other writers' fields, and keeps a late write
// off a successor of the same name, which a UID in the patch would not.
func (c *Client) Status(ctx context.Context, resource watch.Resource, obj *index.Object, status any) (*watch.RawObject, error) {
	patch, err := json.Marshal([]operation{
		{Op: "replace", Path: "/metadata/resourceVersion", Value: obj.ResourceVersion},
		{Op: "add", Path: "/status", Value: status},
	})
	if err != nil {
		return nil, fmt.Errorf("the status is not JSON: %w", err)
	}
	var subresources []string
	if resource.HasStatus {
		subresources = []string{"status"}
	}
	options := metav1.PatchOptions{FieldManager: fieldManager, FieldValidation: metav1.FieldValidationIgnore}
	result := resource.Address(c.status.Patch(types.JSONPatchType), obj.Namespace).Name(obj.Name).SubResource(subresources...).
		SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion).Body(patch).Do(ctx)
	if err := result.Error(); err != nil {
		return nil, err
	}
	data, _ := result.Raw()
	stored := &watch.RawObject{}
	return stored, stored.UnmarshalJSON(data)
}

// MayWriteStatus asks whether Status would be allowed in a namespace, or in all.
func (c *Client) MayWriteStatus(ctx context.Context, resource watch.Resource, namespace string) (bool, error) {
	attributes := &authorizationv1.ResourceAttributes{Verb: "patch", Group: resource.Group, Resource: resource.Plural, Namespace: namespace}
	if resource.HasStatus {
		attributes.Subresource = "status"
	}
	review, err := c.reviews.Create(ctx, &authorizationv1.SelfSubjectAccessReview{
		Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: attributes},
	}, metav1.CreateOptions{})
	return err == nil && review.Status.Allowed, err
}

// StatusPermission says what to grant for Status to be allowed.
func StatusPermission(resource watch.Resource) string {
	name := resource.GroupResource().String()
	if resource.HasStatus {
		name += "/status"
	}
	return "forbidden: grant patch on " + name
}
