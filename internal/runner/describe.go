package runner

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/api/pkg/v1beta1"
	"github.com/monoplane/monoplane/internal/kube"
)

const (
	metricsPort = 8080
	user        = int64(2000)
	// annotationCertificate changes with the serving certificate, which most programs read only when they start.
	annotationCertificate = "monoplane.dev/certificate"
)

// A Revision is what Describe needs to know of a ProviderRevision or FunctionRevision.
type Revision struct {
	Ref kube.Ref
	UID types.UID
	// Package is the name of its Provider or Function, and Namespace is the plane's.
	Package, Namespace string
	Image, PullPolicy  string
	PullSecrets        []string
	// ServerSecret and ClientSecret hold its certificates; only a provider has the second.
	ServerSecret, ClientSecret string
	// Certificate tells the content of ServerSecret from any other.
	Certificate string
	// Webhooks says that a provider's package has some.
	Webhooks bool
	// Disowning says that whatever the revision owns is being deleted, although its program is still needed.
	Disowning bool
}

// AccountName returns the service account that a runtime config, which may be nil, has a program run as.
func AccountName(fallback string, config *v1beta1.DeploymentRuntimeConfig) string {
	t := templatesOf(config)
	return cmp.Or(t.spec.Template.Spec.ServiceAccountName, t.spec.Template.Spec.DeprecatedServiceAccount, t.account.Name, fallback)
}

// templates are a copy of a runtime config, with nothing nil.
type templates struct {
	spec                         appsv1.DeploymentSpec
	deployment, service, account v1beta1.TemplateMetadata
}

func templatesOf(config *v1beta1.DeploymentRuntimeConfig) (t templates) {
	if config == nil {
		return t
	}
	if given := config.Spec.DeploymentTemplate; given != nil {
		t.deployment = *cmp.Or(given.Metadata, &t.deployment)
		t.spec = *cmp.Or(given.Spec, &t.spec).DeepCopy()
	}
	if given := config.Spec.ServiceTemplate; given != nil {
		t.service = *cmp.Or(given.Metadata, &t.service)
	}
	if given := config.Spec.ServiceAccountTemplate; given != nil {
		t.account = *cmp.Or(given.Metadata, &t.account)
	}
	return t
}

// Describe returns the objects that run a revision. The runtime config may be nil.
func Describe(r Revision, config *v1beta1.DeploymentRuntimeConfig) Workload {
	t := templatesOf(config)
	w := Workload{Revision: r.Ref, Package: r.Package, Function: r.function(), Serves: r.function() || r.Webhooks, Configured: *t.spec.DeepCopy()}

	w.Deployment = &appsv1.Deployment{
		TypeMeta: metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"}, ObjectMeta: r.metadata(cmp.Or(t.deployment.Name, r.Ref.Name), t.deployment, true),
		Spec: r.deploymentSpec(t.spec, AccountName(r.Ref.Name, config)),
	}
	w.Service = &corev1.Service{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Service"}, ObjectMeta: r.metadata(r.Package, t.service, true),
		Spec: corev1.ServiceSpec{Selector: r.selector(), Ports: []corev1.ServicePort{
			{Name: r.portName(), Protocol: corev1.ProtocolTCP, Port: Port, TargetPort: intstr.FromString(r.portName())},
		}},
	}
	if r.function() {
		// With no address of its own, the name gives those of all replicas, and calls are spread over them.
		w.Service.Spec.ClusterIP = corev1.ClusterIPNone
	}
	// Webhooks and certificates go by the package's name.
	if t.service.Name != "" && t.service.Name != r.Package {
		w.Ignored = append(w.Ignored, "serviceTemplate.metadata.name")
	}
	if name := cmp.Or(t.account.Name, r.Ref.Name); name == AccountName(r.Ref.Name, config) {
		// Several packages may share an account, so none controls it.
		w.Account = &corev1.ServiceAccount{
			TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "ServiceAccount"}, ObjectMeta: r.metadata(name, t.account, false),
			ImagePullSecrets: withPullSecrets(nil, r.PullSecrets),
		}
	}
	return w
}

// Container returns the one that runs the package's program.
func (w Workload) Container() *corev1.Container {
	return &w.Deployment.Spec.Template.Spec.Containers[0]
}

// PackageLabel returns the label that holds the package's name on a revision's pods.
func PackageLabel(revision kube.Ref) string {
	if revision.Kind.Kind == pkg.FunctionRevisionGroupVersionKind.Kind {
		return LabelFunction
	}
	return LabelProvider
}

// Stem returns a revision's name without the digest: its package's name, or the start of a long one.
func Stem(revision string) string { return revision[:max(0, len(revision)-len("-0123456789ab"))] }

func (r Revision) function() bool { return PackageLabel(r.Ref) == LabelFunction }

func (r Revision) portName() string {
	if r.function() {
		return "grpc"
	}
	return "webhook"
}

func (r Revision) selector() map[string]string {
	return map[string]string{LabelRevision: r.Ref.Name, PackageLabel(r.Ref): r.Package}
}

func (r Revision) metadata(name string, template v1beta1.TemplateMetadata, controlled bool) metav1.ObjectMeta {
	owner := metav1.OwnerReference{APIVersion: r.Ref.Kind.GroupVersion().String(), Kind: r.Ref.Kind.Kind, Name: r.Ref.Name, UID: r.UID}
	if controlled {
		owner.Controller, owner.BlockOwnerDeletion = new(true), new(true)
	}
	metadata := metav1.ObjectMeta{Namespace: r.Namespace, Name: name, Labels: maps.Clone(template.Labels), Annotations: maps.Clone(template.Annotations)}
	if !r.Disowning {
		metadata.OwnerReferences = []metav1.OwnerReference{owner}
	}
	return metadata
}

func (r Revision) deploymentSpec(spec appsv1.DeploymentSpec, account string) appsv1.DeploymentSpec {
	spec.Replicas = cmp.Or(spec.Replicas, new(int32(1)))
	spec.Selector = &metav1.LabelSelector{MatchLabels: r.selector()}
	template, pod := &spec.Template, &spec.Template.Spec
	template.Labels = labels.Merge(template.Labels, r.selector())
	template.Annotations = labels.Merge(template.Annotations, labels.Set{annotationCertificate: r.Certificate})
	if !r.function() {
		if _, chosen := template.Annotations["prometheus.io/scrape"]; !chosen {
			scrape := labels.Set{"prometheus.io/scrape": "true", "prometheus.io/port": "8080", "prometheus.io/path": "/metrics"}
			template.Annotations = labels.Merge(scrape, template.Annotations)
		}
		// Providers elect no leader unless told to, and two at once could each create the same thing.
		if *spec.Replicas <= 1 && spec.Strategy == (appsv1.DeploymentStrategy{}) {
			spec.Strategy.Type = appsv1.RecreateDeploymentStrategyType
		}
	}
	pod.ServiceAccountName, pod.DeprecatedServiceAccount = account, ""
	pod.ImagePullSecrets = withPullSecrets(pod.ImagePullSecrets, r.PullSecrets)
	pod.SecurityContext = cmp.Or(pod.SecurityContext, &corev1.PodSecurityContext{RunAsNonRoot: new(true), RunAsUser: new(user), RunAsGroup: new(user)})

	container := corev1.Container{Name: v1beta1.RuntimeContainer}
	if i := slices.IndexFunc(pod.Containers, func(c corev1.Container) bool { return c.Name == container.Name }); i >= 0 {
		container = pod.Containers[i]
		pod.Containers = slices.Delete(pod.Containers, i, i+1)
	}
	r.completeContainer(&container)
	if !r.function() {
		mountCertificates(pod, &container, "client", r.ClientSecret)
	}
	mountCertificates(pod, &container, "server", r.ServerSecret)
	for _, variable := range r.variables() {
		addVariable(&container, variable)
	}
	pod.Containers = slices.Insert(pod.Containers, 0, container)
	return spec
}

func (r Revision) completeContainer(c *corev1.Container) {
	c.Image = cmp.Or(c.Image, r.Image)
	c.ImagePullPolicy = cmp.Or(c.ImagePullPolicy, corev1.PullPolicy(r.PullPolicy), corev1.PullIfNotPresent)
	c.SecurityContext = cmp.Or(c.SecurityContext, &corev1.SecurityContext{
		RunAsNonRoot: new(true), RunAsUser: new(user), RunAsGroup: new(user), Privileged: new(false), AllowPrivilegeEscalation: new(false),
	})
	for _, port := range []corev1.ContainerPort{{Name: "metrics", ContainerPort: metricsPort}, {Name: r.portName(), ContainerPort: Port}} {
		if !slices.ContainsFunc(c.Ports, func(p corev1.ContainerPort) bool { return p.Name == port.Name }) {
			c.Ports = append(c.Ports, port)
		}
	}
}

func (r Revision) variables() []corev1.EnvVar {
	field := func(name, path string) corev1.EnvVar {
		return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: path}}}
	}
	label := func(name, key string) corev1.EnvVar { return field(name, "metadata.labels['"+key+"']") }
	revision, uid := label("REVISION_NAME", LabelRevision), corev1.EnvVar{Name: "REVISION_UID", Value: string(r.UID)}
	if r.function() {
		return []corev1.EnvVar{label("FUNCTION_NAME", LabelFunction), revision, uid}
	}
	return []corev1.EnvVar{
		field("POD_NAMESPACE", "metadata.namespace"), label("PROVIDER_NAME", LabelProvider), revision, uid,
		{Name: "ESS_TLS_CERTS_DIR", Value: "$(TLS_CLIENT_CERTS_DIR)"}, {Name: "WEBHOOK_TLS_CERT_DIR", Value: "$(TLS_SERVER_CERTS_DIR)"},
	}
}

func mountCertificates(pod *corev1.PodSpec, container *corev1.Container, side, secret string) {
	volume, folder := "tls-"+side+"-certs", "/tls/"+side
	pod.Volumes = append(pod.Volumes, corev1.Volume{Name: volume, VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: secret}}})
	container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: volume, MountPath: folder, ReadOnly: true})
	addVariable(container, corev1.EnvVar{Name: "TLS_" + strings.ToUpper(side) + "_CERTS_DIR", Value: folder})
}

func addVariable(container *corev1.Container, variable corev1.EnvVar) {
	if !slices.ContainsFunc(container.Env, func(v corev1.EnvVar) bool { return v.Name == variable.Name }) {
		container.Env = append(container.Env, variable)
	}
}

func withPullSecrets(references []corev1.LocalObjectReference, names []string) []corev1.LocalObjectReference {
	for _, name := range names {
		if reference := (corev1.LocalObjectReference{Name: name}); !slices.Contains(references, reference) {
			references = append(references, reference)
		}
	}
	return references
}
