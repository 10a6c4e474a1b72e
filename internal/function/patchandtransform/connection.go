package patchandtransform

import (
	"encoding/base64"
	"errors"
	"fmt"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/function"
)

type detailSpec struct {
	Name          string  `json:"name"`
	Type          string  `json:"type"`
	FromKey       string  `json:"fromConnectionSecretKey"`
	FromFieldPath string  `json:"fromFieldPath"`
	Value         *string `json:"value"`
}

// A detail is one key of the composite resource's connection details.
type detail struct {
	name string
	read func(observed function.Resource) (value []byte, found bool)
}

func compileDetail(spec detailSpec) (detail, error) {
	if spec.Name == "" {
		return detail{}, errors.New("name is required")
	}
	switch spec.Type {
	case "FromValue":
		if spec.Value == nil {
			return detail{}, needs("value", spec.Type)
		}
		return detail{spec.Name, func(function.Resource) ([]byte, bool) { return []byte(*spec.Value), true }}, nil
	case "FromConnectionSecretKey":
		if spec.FromKey == "" {
			return detail{}, needs("fromConnectionSecretKey", spec.Type)
		}
		return detail{spec.Name, func(observed function.Resource) ([]byte, bool) {
			value, found := observed.ConnectionDetails[spec.FromKey]
			return value, found
		}}, nil
	case "FromFieldPath":
		path, err := function.ParsePath("fromFieldPath", spec.FromFieldPath)
		return detail{spec.Name, func(observed function.Resource) ([]byte, bool) {
			value, err := path.Get(observed.Object)
			if err != nil {
				return nil, false
			}
			data, err := asBytes(value)
			return data, err == nil
		}}, err
	}
	return detail{}, function.NotOneOf("type", spec.Type, "FromConnectionSecretKey", "FromFieldPath", "FromValue")
}

func (r *run) collectDetails(details []detail, observed function.Resource) error {
	desired := &r.response.Desired.Composite
	for _, detail := range details {
		if value, found := detail.read(observed); found {
			if err := r.spend(len(value)); err != nil {
				return fmt.Errorf("connection detail %q: %w", detail.name, err)
			}
			if desired.ConnectionDetails == nil {
				desired.ConnectionDetails = map[string][]byte{}
			}
			desired.ConnectionDetails[detail.name] = value
		}
	}
	return nil
}

type secretSpec struct {
	Name      string            `json:"name"`
	Namespace string            `json:"namespace"`
	Patches   []function.Object `json:"patches"`
}

// A secret says where connection details go when the composite resource cannot publish them itself.
type secret struct {
	// reference is nil if the input gives neither name nor namespace.
	reference function.Object
	patches   []patch
}

func compileSecret(spec secretSpec) (compiled secret, err error) {
	if spec.Name != "" || spec.Namespace != "" {
		compiled.reference = function.Object{"name": spec.Name, "namespace": spec.Namespace}
	}
	if compiled.patches, err = compilePatches(spec.Patches, secretRoutes, nil); err != nil {
		return compiled, err
	}
	for i := range compiled.patches {
		p := &compiled.patches[i]
		if target := p.target.String(); target != "name" && target != "namespace" {
			return compiled, fmt.Errorf("%s: %w", p.label, function.NotOneOf("toFieldPath", target, "name", "namespace"))
		}
		// Skipping a combine would create the Secret under another name, which it would then keep.
		p.required = p.required || p.combine != nil
	}
	return compiled, nil
}

// composeSecret adds a Secret with the connection details. Only a composite resource with spec.crossplane needs one.
func (r *run) composeSecret(s *secret) error {
	xr, details := r.observed[composite], r.response.Desired.Composite.ConnectionDetails
	if _, modern := function.Field[function.Object](xr, "spec")["crossplane"]; !modern || len(details) == 0 {
		return nil
	}
	name := function.Field[string](xr, "metadata", "name")
	reference := function.Field[function.Object](xr, "spec", "writeConnectionSecretToRef")
	if reference == nil {
		reference = s.reference
	}
	if reference == nil {
		reference = function.Object{"name": name + "-connection", "namespace": function.Field[string](xr, "metadata", "namespace")}
	}
	r.desired[secretRef] = function.CopyObject(reference)
	for i := range s.patches {
		if err := r.apply(&s.patches[i]); err != nil {
			return fmt.Errorf("writeConnectionSecretToRef, %w", err)
		}
	}
	metadata, data := function.Object{}, make(function.Object, len(details))
	mirror(metadata, r.desired[secretRef], "name", "namespace")
	for key, value := range details {
		data[key] = base64.StdEncoding.EncodeToString(value)
	}
	r.response.Desired.Resources[name+"-connection-secret"] = function.Resource{
		Ready: function.ReadyTrue,
		Object: function.Object{
			"apiVersion": "v1", "kind": "Secret", "type": crossplane.SecretTypeConnection,
			"metadata": metadata, "data": data,
		},
	}
	return nil
}
