// Package pod does a kubelet's reading of a pod template, for its first container: variables and volumes.
//
// Resolve reads the Secrets and ConfigMaps that the template names. Write puts the volumes in a folder, again whenever
// they change, and Spec is then what a sandbox runs.
package pod

import (
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/kube"
)

// A Pod is a template with nothing left to look up.
type Pod struct {
	Command, Args, Env []string
	WorkingDir         string
	Mounts             []corev1.VolumeMount
	Volumes            map[string]Volume
	// Secrets are the values that came from Secrets, which no message is to repeat.
	Secrets []string
	// Ignored names the variables and volumes that only a cluster can supply.
	Ignored []string
}

type resolver struct {
	Pod
	client   *kube.Client
	template corev1.PodTemplateSpec
}

// Resolve takes a template whose metadata has the pod's name and namespace.
func Resolve(ctx context.Context, client *kube.Client, template corev1.PodTemplateSpec) (*Pod, error) {
	r := &resolver{client: client, template: template}
	container := template.Spec.Containers[0]
	variables, err := r.variables(ctx, container)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		r.Env = append(r.Env, name+"="+variables[name])
	}
	for _, word := range container.Command {
		r.Command = append(r.Command, expand(word, variables))
	}
	for _, word := range container.Args {
		r.Args = append(r.Args, expand(word, variables))
	}
	r.WorkingDir = container.WorkingDir
	return &r.Pod, r.volumes(ctx, container)
}

func (r *resolver) variables(ctx context.Context, container corev1.Container) (map[string]string, error) {
	variables := map[string]string{}
	for _, from := range container.EnvFrom {
		var whole source
		switch {
		case from.SecretRef != nil:
			whole = source{"Secret", from.SecretRef.Name, from.SecretRef.Optional}
		case from.ConfigMapRef != nil:
			whole = source{"ConfigMap", from.ConfigMapRef.Name, from.ConfigMapRef.Optional}
		default:
			continue
		}
		data, err := r.read(ctx, whole)
		if err != nil {
			return nil, fmt.Errorf("envFrom: %w", err)
		}
		for key, value := range data {
			variables[from.Prefix+key] = string(value)
		}
	}
	for _, variable := range container.Env {
		if variable.ValueFrom == nil {
			variables[variable.Name] = expand(variable.Value, variables)
		} else if value, found, err := r.valueOf(ctx, variable); err != nil {
			return nil, fmt.Errorf("variable %s: %w", variable.Name, err)
		} else if found {
			variables[variable.Name] = value
		}
	}
	return variables, nil
}

func (r *resolver) valueOf(ctx context.Context, variable corev1.EnvVar) (value string, found bool, err error) {
	var from source
	var key string
	switch given := variable.ValueFrom; {
	case given.SecretKeyRef != nil:
		from, key = source{"Secret", given.SecretKeyRef.Name, given.SecretKeyRef.Optional}, given.SecretKeyRef.Key
	case given.ConfigMapKeyRef != nil:
		from, key = source{"ConfigMap", given.ConfigMapKeyRef.Name, given.ConfigMapKeyRef.Optional}, given.ConfigMapKeyRef.Key
	default:
		if given.FieldRef != nil {
			value, found = r.field(given.FieldRef.FieldPath)
		}
		if !found {
			r.Ignored = append(r.Ignored, "env["+variable.Name+"]")
		}
		return value, found, nil
	}
	data, err := r.read(ctx, from)
	content, found := data[key]
	if err == nil && !found {
		err = from.lacks(key)
	}
	return string(content), found, err
}

var subscript = regexp.MustCompile(`^metadata\.(labels|annotations)\['(.*)'\]$`)

func (r *resolver) field(path string) (string, bool) {
	if match := subscript.FindStringSubmatch(path); match != nil && match[1] == "labels" {
		return r.template.Labels[match[2]], true
	} else if match != nil {
		return r.template.Annotations[match[2]], true
	}
	value, known := map[string]string{
		"metadata.name": r.template.Name, "metadata.namespace": r.template.Namespace, "spec.serviceAccountName": r.template.Spec.ServiceAccountName,
	}[path]
	return value, known
}

var reference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// expand replaces $(NAME) where the variable is known, and $$ with $.
func expand(text string, variables map[string]string) string {
	return reference.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$$" {
			return "$"
		}
		if value, known := variables[match[2:len(match)-1]]; known {
			return value
		}
		return match
	})
}

// A source is a Secret or a ConfigMap in the pod's namespace.
type source struct {
	kind, name string
	optional   *bool
}

func (s source) required() bool { return s.optional == nil || !*s.optional }

// lacks returns the error for a missing key, if that is one.
func (s source) lacks(key string) error {
	if !s.required() {
		return nil
	}
	return fmt.Errorf("%s %s has no key %q; add it", s.kind, s.name, key)
}

func (r *resolver) read(ctx context.Context, from source) (map[string][]byte, error) {
	ref := kube.Ref{Kind: corev1.SchemeGroupVersion.WithKind(from.kind), Namespace: r.template.Namespace, Name: from.name}
	object, err := r.client.GetConfirmed(ctx, ref)
	if err == nil && object == nil && from.required() {
		err = fmt.Errorf("%s does not exist; create it", ref)
	}
	if object == nil {
		return nil, err
	}
	if ref.Kind == kube.SecretKind {
		data := kube.SecretData(object)
		for _, value := range data {
			r.Secrets = append(r.Secrets, strings.TrimSpace(string(value)))
		}
		return data, nil
	}
	data := map[string][]byte{}
	text, _, _ := unstructured.NestedStringMap(object.Object, "data")
	for key, value := range text {
		data[key] = []byte(value)
	}
	binary, _, _ := unstructured.NestedStringMap(object.Object, "binaryData")
	for key, value := range binary {
		data[key], _ = base64.StdEncoding.DecodeString(value) // The API server encoded it.
	}
	return data, nil
}
