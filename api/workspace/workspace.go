// Package workspace holds the kinds of the provider opentofu, which the provider terraform serves in tf.upbound.io.
//
// Each type has only its kind's own fields. Policies, conditions and the like are added when it is served.
//
// +groupName=opentofu.upbound.io
// +versionName=v1beta1
package workspace

import (
	"embed"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/monoplane/monoplane/api/resource"
)

//go:generate go tool controller-gen crd paths=. output:crd:dir=schemas

// Schemas holds what controller-gen makes of this package's types.
//
//go:embed schemas/*.yaml
var Schemas embed.FS

// A ProviderConfig is what Workspaces share: credentials, provider settings and a backend.
type ProviderConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ProviderConfigSpec `json:"spec"`
}

// ProviderConfigSpec is what is put beside each module.
type ProviderConfigSpec struct {
	// Credentials are files to put in the module's folder. One named .git-credentials is used to fetch modules.
	Credentials []CredentialsFile `json:"credentials,omitempty"`
	// Configuration is HCL that is added to the module, such as provider and backend blocks.
	Configuration string `json:"configuration,omitempty"`
	// BackendFile is the content of a file for -backend-config.
	BackendFile string `json:"backendFile,omitempty"`
	// PluginCache, unless it is false, lets Workspaces share downloaded providers.
	PluginCache *bool `json:"pluginCache,omitempty"`
}

// A CredentialsFile is a file, and where its content comes from. A namespaced config may use only None and Secret.
type CredentialsFile struct {
	Filename string                        `json:"filename"`
	Source   resource.CredentialsSource    `json:"source"`
	Env      *resource.EnvironmentVariable `json:"env,omitempty"`
	FS       *resource.FilePath            `json:"fs,omitempty"`
}

// A Workspace is all that one root module makes. Its external name is the name of the workspace.
type Workspace struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   WorkspaceSpec   `json:"spec"`
	Status WorkspaceStatus `json:"status,omitempty"`
}

// WorkspaceStatus is what was found.
type WorkspaceStatus struct {
	AtProvider WorkspaceObservation `json:"atProvider,omitempty"`
}

// WorkspaceSpec is what is asked for.
type WorkspaceSpec struct {
	ForProvider WorkspaceParameters `json:"forProvider"`
}

// The values of source, and of a file's format, that are told apart from the other.
const (
	SourceRemote = "Remote"
	FormatJSON   = "JSON"
)

// WorkspaceParameters are a module and its input.
type WorkspaceParameters struct {
	// Source says whether module is the module's text or its address.
	// +kubebuilder:validation:Enum=Inline;Remote
	Source string `json:"source"`
	// Module is its text, or an address such as a module block takes.
	Module string `json:"module"`
	// InlineFormat is the language of that text. The default is HCL.
	// +kubebuilder:validation:Enum=HCL;JSON
	InlineFormat string `json:"inlineFormat,omitempty"`
	// Entrypoint is the folder of a Remote module to run in.
	Entrypoint string `json:"entrypoint,omitempty"`
	// RemotePullPolicy says whether a Remote module is fetched at every look (Always, the default) or once.
	// +kubebuilder:validation:Enum=Always;IfNotPresent
	RemotePullPolicy string `json:"remotePullPolicy,omitempty"`

	// Vars are variables, written as for -var.
	Vars []Var `json:"vars,omitempty"`
	// VarFiles are files of variables. They override vars.
	VarFiles []VarFile `json:"varFiles,omitempty"`
	// VarMap is variables of any type. They override varFiles.
	VarMap *runtime.RawExtension `json:"varmap,omitempty"`
	// Env is added to the environment.
	Env []EnvVar `json:"env,omitempty"`

	// InitArgs are added to the command init, and so on.
	InitArgs    []string `json:"initArgs,omitempty"`
	PlanArgs    []string `json:"planArgs,omitempty"`
	ApplyArgs   []string `json:"applyArgs,omitempty"`
	DestroyArgs []string `json:"destroyArgs,omitempty"`

	// EnableTofuCLILogging is refused if true, since the output may hold secrets.
	EnableTofuCLILogging bool `json:"enableTofuCLILogging,omitempty"`
	// EnableTerraformCLILogging is refused if true, likewise.
	EnableTerraformCLILogging bool `json:"enableTerraformCLILogging,omitempty"`
}

// A Var is one variable.
type Var struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// A VarFile is a file of variables in a ConfigMap or a Secret.
type VarFile struct {
	// +kubebuilder:validation:Enum=ConfigMapKey;SecretKey
	Source string `json:"source"`
	// Format is its language. The default is HCL.
	// +kubebuilder:validation:Enum=HCL;JSON
	Format  string `json:"format,omitempty"`
	KeyRefs `json:",inline"`
}

// An EnvVar has a value, or takes one from a ConfigMap or a Secret.
type EnvVar struct {
	Name    string `json:"name"`
	Value   string `json:"value,omitempty"`
	KeyRefs `json:",inline"`
}

// KeyRefs name a value in one of two ways.
type KeyRefs struct {
	ConfigMapKeyRef *KeyRef `json:"configMapKeyRef,omitempty"`
	SecretKeyRef    *KeyRef `json:"secretKeyRef,omitempty"`
}

// A KeyRef is one key of an object.
type KeyRef struct {
	// Namespace is needed by a cluster-scoped Workspace. A namespaced one reads only its own.
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	Key       string `json:"key"`
}

// WorkspaceObservation is what the module gave.
type WorkspaceObservation struct {
	// Outputs are those that are not sensitive.
	Outputs *runtime.RawExtension `json:"outputs,omitempty"`
}
