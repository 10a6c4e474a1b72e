package kube

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Followed returns the objects of a kind that have been read through a tracked client, and none for any other.
func (c *Client) Followed(kind schema.GroupVersionKind) []*unstructured.Unstructured {
	if c.tracker == nil {
		return nil
	}
	return c.tracker.Followed(kind)
}
