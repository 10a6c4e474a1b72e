// Package stock knows the kinds that Kubernetes itself defines, without a running API server.
//
// Ask Has first; Namespaced, Schema and Check are for the kinds that it has.
package stock

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apiserver/pkg/cel/openapi/resolver"
	"k8s.io/client-go/kubernetes/scheme"
	generatedopenapi "k8s.io/kubernetes/pkg/generated/openapi"
)

var clusterScoped = strings.Fields(`
	CSIDriver CSINode CertificateSigningRequest ClusterRole ClusterRoleBinding ClusterTrustBundle ComponentStatus DeviceClass
	DeviceTaintRule FlowSchema IPAddress IngressClass MutatingAdmissionPolicy MutatingAdmissionPolicyBinding
	MutatingWebhookConfiguration Namespace Node PersistentVolume PriorityClass PriorityLevelConfiguration ResourcePoolStatusRequest
	ResourceSlice RuntimeClass SelfSubjectAccessReview SelfSubjectReview SelfSubjectRulesReview ServiceCIDR StorageClass
	StorageVersion StorageVersionMigration SubjectAccessReview TokenReview ValidatingAdmissionPolicy
	ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration VolumeAttachment VolumeAttributesClass`)

var definitions = sync.OnceValue(func() *resolver.DefinitionsSchemaResolver {
	return resolver.NewDefinitionsSchemaResolver(generatedopenapi.GetOpenAPIDefinitions, scheme.Scheme)
})

// Has reports whether Kubernetes defines a kind.
func Has(kind schema.GroupVersionKind) bool { return scheme.Scheme.Recognizes(kind) }

// Namespaced tells a kind's scope.
func Namespaced(kind schema.GroupVersionKind) bool { return !slices.Contains(clusterScoped, kind.Kind) }

// Schema returns a kind's OpenAPI v3 schema, with no references left in it.
func Schema(kind schema.GroupVersionKind) (map[string]any, error) {
	resolved, err := definitions().ResolveSchema(kind)
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(resolved)
	if err != nil {
		return nil, err
	}
	var content map[string]any
	err = kubejson.Unmarshal(encoded, &content)
	return content, err
}
