package kube

import (
	"context"

	"k8s.io/apimachinery/pkg/types"
)

// Annotate sets one annotation, or removes it if the value is empty. An object
// that is gone is no error.
func (c *Client) Annotate(ctx context.Context, target Target, key, value string) error {
	annotations := map[string]any{key: nil}
	if value != "" {
		annotations[key] = value
	}
	_, err := send(ctx, c.metadataPatches, target, types.MergePatchType, map[string]any{"metadata": map[string]any{"uid": target.UID, "annotations": annotations}})
	return ignoreNotFound(err)
}
