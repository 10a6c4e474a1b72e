package kube

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// Event records a Kubernetes event about an object, in the background. Repeats are counted, and floods thinned out.
func (c *Client) Event(about *unstructured.Unstructured, eventType, reason, message string) {
	subject := &corev1.ObjectReference{
		APIVersion: about.GetAPIVersion(), Kind: about.GetKind(),
		Namespace: about.GetNamespace(), Name: about.GetName(), UID: about.GetUID(),
	}
	c.events.NewRecorder(noTypes, corev1.EventSource{Component: "monoplane"}).Event(subject, eventType, reason, message)
}

// A recorder needs a scheme only to make references, and it is given them ready-made.
var noTypes = runtime.NewScheme()
