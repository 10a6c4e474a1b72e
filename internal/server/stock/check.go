package stock

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	"k8s.io/kubernetes/pkg/capabilities"
	_ "k8s.io/kubernetes/pkg/controlplane" // Registers every group's defaults and conversions.
	"k8s.io/kubernetes/pkg/registry/apps/daemonset"
	"k8s.io/kubernetes/pkg/registry/apps/deployment"
	"k8s.io/kubernetes/pkg/registry/apps/statefulset"
	"k8s.io/kubernetes/pkg/registry/autoscaling/horizontalpodautoscaler"
	"k8s.io/kubernetes/pkg/registry/batch/cronjob"
	"k8s.io/kubernetes/pkg/registry/batch/job"
	"k8s.io/kubernetes/pkg/registry/core/configmap"
	"k8s.io/kubernetes/pkg/registry/core/limitrange"
	"k8s.io/kubernetes/pkg/registry/core/namespace"
	"k8s.io/kubernetes/pkg/registry/core/persistentvolumeclaim"
	"k8s.io/kubernetes/pkg/registry/core/resourcequota"
	"k8s.io/kubernetes/pkg/registry/core/secret"
	"k8s.io/kubernetes/pkg/registry/core/serviceaccount"
	"k8s.io/kubernetes/pkg/registry/networking/ingress"
	"k8s.io/kubernetes/pkg/registry/networking/networkpolicy"
	"k8s.io/kubernetes/pkg/registry/policy/poddisruptionbudget"
	"k8s.io/kubernetes/pkg/registry/rbac/clusterrole"
	"k8s.io/kubernetes/pkg/registry/rbac/clusterrolebinding"
	"k8s.io/kubernetes/pkg/registry/rbac/role"
	"k8s.io/kubernetes/pkg/registry/rbac/rolebinding"
)

// strategies hold the rules of the kinds that platforms commonly compose. Services and Pods are left out: their
// rules expect what the server allocates and admits first.
var strategies = map[string]rest.RESTCreateStrategy{
	"ConfigMap": configmap.Strategy, "LimitRange": limitrange.Strategy, "Namespace": namespace.Strategy,
	"PersistentVolumeClaim": persistentvolumeclaim.Strategy, "ResourceQuota": resourcequota.Strategy,
	"Secret": secret.Strategy, "ServiceAccount": serviceaccount.Strategy,

	"DaemonSet.apps": daemonset.Strategy, "Deployment.apps": deployment.Strategy, "StatefulSet.apps": statefulset.Strategy,
	"CronJob.batch": cronjob.Strategy, "Job.batch": job.Strategy,
	"HorizontalPodAutoscaler.autoscaling": horizontalpodautoscaler.Strategy, "PodDisruptionBudget.policy": poddisruptionbudget.Strategy,
	"Ingress.networking.k8s.io": ingress.Strategy, "NetworkPolicy.networking.k8s.io": networkpolicy.Strategy,

	"ClusterRole.rbac.authorization.k8s.io": clusterrole.Strategy, "ClusterRoleBinding.rbac.authorization.k8s.io": clusterrolebinding.Strategy,
	"Role.rbac.authorization.k8s.io": role.Strategy, "RoleBinding.rbac.authorization.k8s.io": rolebinding.Strategy,
}

// Check returns the paths of an object's unknown fields, and whatever else would stop its creation.
func Check(ctx context.Context, object *unstructured.Unstructured) (unknown []string, problems field.ErrorList) {
	kind := object.GroupVersionKind()
	typed, err := scheme.Scheme.New(kind)
	if err != nil {
		return nil, field.ErrorList{field.InternalError(nil, err)}
	}
	unknown, problems = Decode(object.Object, typed)
	if strategy, has := strategies[kind.GroupKind().String()]; has && problems == nil {
		if problems, err = checkRules(ctx, strategy, kind, typed); err != nil {
			problems = field.ErrorList{field.InternalError(nil, err)}
		}
	}
	return unknown, problems
}

func checkRules(ctx context.Context, strategy rest.RESTCreateStrategy, kind schema.GroupVersionKind, typed runtime.Object) (field.ErrorList, error) {
	// Whether containers may be privileged is each cluster's choice.
	capabilities.Initialize(capabilities.Capabilities{AllowPrivileged: true})
	legacyscheme.Scheme.Default(typed)
	internal, err := legacyscheme.Scheme.ConvertToVersion(typed, kind.GroupKind().WithVersion(runtime.APIVersionInternal).GroupVersion())
	if err != nil {
		return nil, err
	}
	metadata, err := meta.Accessor(internal)
	if err != nil {
		return nil, err
	}
	rest.FillObjectMetaSystemFields(metadata)
	ctx = request.WithRequestInfo(ctx, &request.RequestInfo{APIGroup: kind.Group, APIVersion: kind.Version})
	strategy.PrepareForCreate(ctx, internal)
	return rest.ValidateCreate(ctx, internal, strategy), nil
}
