// Package resource holds the fields that all managed resources and ProviderConfigs share, and the
// names of the annotations that protect external resources.
package resource

// Annotations that give consent.
const (
	// AnnotationReplace, set to ReplaceAllow on a managed resource, lets its external resource be
	// deleted and created again when a change cannot be made in place.
	AnnotationReplace = "monoplane.dev/replace"
	ReplaceAllow      = "allow"
	// AnnotationAllowAdoption, on a cluster-scoped config, lists the namespaces whose tenants may take
	// over external resources that they did not create. Commas separate them, and "*" means all.
	AnnotationAllowAdoption = "monoplane.dev/allow-adoption"
	// AnnotationMovedFrom, on a config, lists the servers whose resources are on the server that the
	// config reaches today. Commas separate them.
	AnnotationMovedFrom = "monoplane.dev/moved-from"
	// AnnotationImported, set to "true" on a managed resource, says that its external resource exists as its spec
	// describes it. Nothing is created for such an object.
	AnnotationImported = "monoplane.dev/imported"
)

// Annotations that tell how the last create went. Each holds a time.
const (
	AnnotationCreatePending   = "crossplane.io/external-create-pending"
	AnnotationCreateSucceeded = "crossplane.io/external-create-succeeded"
	AnnotationCreateFailed    = "crossplane.io/external-create-failed"
)

// Labels of a ProviderConfigUsage.
const (
	LabelProviderConfig     = "crossplane.io/provider-config"
	LabelProviderConfigKind = "crossplane.io/provider-config-kind"
)

// Finalizers of managed resources and of configs.
const (
	FinalizerManaged = "finalizer.managedresource.crossplane.io"
	FinalizerInUse   = "in-use.crossplane.io"
)

// An Action is something that may be done to an external resource. "*" stands for all.
// +kubebuilder:validation:Enum=Observe;Create;Update;Delete;LateInitialize;"*"
type Action string

// The actions of spec.managementPolicies.
const (
	ActionAll            Action = "*"
	ActionObserve        Action = "Observe"
	ActionCreate         Action = "Create"
	ActionUpdate         Action = "Update"
	ActionDelete         Action = "Delete"
	ActionLateInitialize Action = "LateInitialize"
)

// A DeletionPolicy says whether the external resource goes with its object (Delete) or stays (Orphan).
// +kubebuilder:validation:Enum=Orphan;Delete
type DeletionPolicy string

// The deletion policies.
const (
	DeletionDelete DeletionPolicy = "Delete"
	DeletionOrphan DeletionPolicy = "Orphan"
)

// The values of a Policy that are not the default.
const (
	ResolveAlways      = "Always"
	ResolutionOptional = "Optional"
)

// A Policy says when a reference is looked up, and whether it has to succeed.
type Policy struct {
	// IfNotPresent, the default, looks it up only while the field has no value. Always keeps following it.
	// +kubebuilder:validation:Enum=Always;IfNotPresent
	Resolve string `json:"resolve,omitempty"`
	// Required waits until the lookup succeeds. Optional goes on without the value.
	// +kubebuilder:validation:Enum=Required;Optional
	// +kubebuilder:default=Required
	Resolution string `json:"resolution,omitempty"`
}

// A Reference names another object.
type Reference struct {
	// The object's name.
	Name   string  `json:"name"`
	Policy *Policy `json:"policy,omitempty"`
}

// A NamespacedReference names another object in the same namespace.
type NamespacedReference struct {
	Reference `json:",inline"`
	// If set, it must be the namespace of the object that holds the reference.
	Namespace string `json:"namespace,omitempty"`
}

// A Selector finds another object by its labels.
type Selector struct {
	// The labels that the object must have.
	MatchLabels map[string]string `json:"matchLabels,omitempty"`
	// Consider only objects composed by the same composite resource as this one.
	MatchControllerRef bool    `json:"matchControllerRef,omitempty"`
	Policy             *Policy `json:"policy,omitempty"`
}

// A NamespacedSelector finds another object in the same namespace by its labels.
type NamespacedSelector struct {
	Selector `json:",inline"`
	// If set, it must be the namespace of the object that holds the selector.
	Namespace string `json:"namespace,omitempty"`
}

// A ValueFrom fills a field of spec.forProvider from another managed resource of the same scope and namespace.
type ValueFrom struct {
	// The path of the field to fill, below spec.forProvider, such as "owner" or "rule[0].target".
	ToField string `json:"toField"`
	// The other resource's API version.
	APIVersion string `json:"apiVersion"`
	// The other resource's kind.
	Kind string `json:"kind"`
	// The other resource's name.
	Name string `json:"name"`
	// The path of the value in it, such as "status.atProvider.id". The default is its external name.
	FieldPath string `json:"fieldPath,omitempty"`
}

// A ConfigReference names the config of a namespaced managed resource.
type ConfigReference struct {
	// ProviderConfig for one in the same namespace, or ClusterProviderConfig for a shared one.
	Kind string `json:"kind"`
	// The config's name.
	Name string `json:"name"`
}

// A LocalSecretReference names a Secret in the same namespace.
type LocalSecretReference struct {
	// The Secret's name.
	Name string `json:"name"`
}

// A SecretReference names a Secret in any namespace.
type SecretReference struct {
	LocalSecretReference `json:",inline"`
	// The Secret's namespace.
	Namespace string `json:"namespace"`
}

// A LocalSecretKey names one value of a Secret in the same namespace.
type LocalSecretKey struct {
	LocalSecretReference `json:",inline"`
	// The key in the Secret's data.
	Key string `json:"key"`
}

// A SecretKey names one value of a Secret in any namespace.
type SecretKey struct {
	SecretReference `json:",inline"`
	// The key in the Secret's data.
	Key string `json:"key"`
}

// A CredentialsSource is where a provider's credentials come from.
// +kubebuilder:validation:Enum=None;Secret;InjectedIdentity;Environment;Filesystem
type CredentialsSource string

// The sources of credentials.
const (
	SourceNone             CredentialsSource = "None"
	SourceSecret           CredentialsSource = "Secret"
	SourceInjectedIdentity CredentialsSource = "InjectedIdentity"
	SourceEnvironment      CredentialsSource = "Environment"
	SourceFilesystem       CredentialsSource = "Filesystem"
)

// Credentials say how a provider signs in. A namespaced config may use only None and Secret.
type Credentials struct {
	Source CredentialsSource `json:"source"`
	// For the source Secret.
	SecretRef *SecretKey `json:"secretRef,omitempty"`
	// For the source Environment.
	Env *EnvironmentVariable `json:"env,omitempty"`
	// For the source Filesystem.
	FS *FilePath `json:"fs,omitempty"`
}

// An EnvironmentVariable is one of the control plane's own.
type EnvironmentVariable struct {
	// The variable's name.
	Name string `json:"name"`
}

// A FilePath names a file where the control plane runs.
type FilePath struct {
	// The file's path.
	Path string `json:"path"`
}

// A TypedReference names an object of any kind.
type TypedReference struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	UID        string `json:"uid,omitempty"`
}
