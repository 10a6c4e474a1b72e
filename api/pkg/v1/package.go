package v1

import apiextensions "github.com/monoplane/monoplane/api/apiextensions/v1"

// The conditions of a package.
const (
	TypeInstalled = "Installed"
	TypeHealthy   = "Healthy"
)

// Reasons for the conditions of a package.
const (
	ReasonUnpacking = "UnpackingPackage"
	ReasonActive    = "ActivePackageRevision"
	ReasonInactive  = "InactivePackageRevision"
	ReasonHealthy   = "HealthyPackageRevision"
	ReasonUnhealthy = "UnhealthyPackageRevision"
)

// Values of spec.packagePullPolicy.
const (
	PullIfNotPresent = "IfNotPresent"
	PullAlways       = "Always"
	PullNever        = "Never"
)

// Values of spec.revisionActivationPolicy.
const (
	ActivationAutomatic = "Automatic"
	ActivationManual    = "Manual"
)

// AnnotationBuiltIn is "false" to keep what is built in from standing in for a package, and "true" to let it stand
// in whatever the package's registry and version.
const AnnotationBuiltIn = "monoplane.dev/builtin"

// PackageSpec says which package to install, and how.
type PackageSpec struct {
	// The package's OCI reference, with a tag or digest.
	Package string `json:"package,omitempty"`

	// When to pull the package.
	// +kubebuilder:default=IfNotPresent
	// +kubebuilder:validation:Enum=IfNotPresent;Always;Never
	PackagePullPolicy string `json:"packagePullPolicy,omitempty"`

	// Secrets in the plane's namespace that hold credentials for the registry.
	PackagePullSecrets []apiextensions.NameReference `json:"packagePullSecrets,omitempty"`

	// Whether a new revision takes over by itself.
	// +kubebuilder:default=Automatic
	// +kubebuilder:validation:Enum=Automatic;Manual
	RevisionActivationPolicy string `json:"revisionActivationPolicy,omitempty"`

	// How many inactive revisions to keep; 0 keeps all.
	// +kubebuilder:default=1
	RevisionHistoryLimit *int64 `json:"revisionHistoryLimit,omitempty"`

	// Install the package even if it asks for another version of Crossplane.
	// +kubebuilder:default=false
	IgnoreCrossplaneConstraints bool `json:"ignoreCrossplaneConstraints,omitempty"`

	// Leave the package's dependencies for someone else to install.
	// +kubebuilder:default=false
	SkipDependencyResolution bool `json:"skipDependencyResolution,omitempty"`

	// Labels for the objects that the package brings.
	CommonLabels map[string]string `json:"commonLabels,omitempty"`

	// Annotations for the objects that the package brings.
	CommonAnnotations map[string]string `json:"commonAnnotations,omitempty"`
}

// RuntimeSpec says how a package's program is run.
type RuntimeSpec struct {
	// The settings of the program's process.
	// +kubebuilder:default={name: default}
	RuntimeConfigRef *RuntimeConfigReference `json:"runtimeConfigRef,omitempty"`

	// The ControllerConfig, which in Crossplane 1 came before runtimeConfigRef.
	ControllerConfigRef *apiextensions.NameReference `json:"controllerConfigRef,omitempty"`
}

// A RuntimeConfigReference points at a DeploymentRuntimeConfig.
type RuntimeConfigReference struct {
	// The config's group and version.
	// +kubebuilder:default="pkg.crossplane.io/v1beta1"
	APIVersion string `json:"apiVersion,omitempty"`
	// The config's kind.
	// +kubebuilder:default=DeploymentRuntimeConfig
	Kind string `json:"kind,omitempty"`
	// The config's name.
	Name string `json:"name"`
}

// PackageStatus says what is installed.
type PackageStatus struct {
	apiextensions.ConditionedStatus `json:",inline"`

	// The name of the revision that spec.package stands for, if the package was pulled.
	CurrentRevision string `json:"currentRevision,omitempty"`
	// The name of the revision in use. It is an earlier one while the current one is refused, or awaits activation.
	ActiveRevision string `json:"activeRevision,omitempty"`
	// The value of spec.package that this status describes.
	CurrentIdentifier string `json:"currentIdentifier,omitempty"`
	// The reference that was pulled, if one was.
	ResolvedPackage string `json:"resolvedPackage,omitempty"`
	// The ImageConfigs that had a say in the pull.
	AppliedImageConfigRefs []ImageConfigReference `json:"appliedImageConfigRefs,omitempty"`
}

// What an ImageConfig was used for.
const (
	ImageConfigRewrite    = "RewriteImage"
	ImageConfigPullSecret = "SetImagePullSecret"
	ImageConfigVerify     = "VerifyImage"
	ImageConfigRuntime    = "ConfigureRuntime"
)

// An ImageConfigReference says that an ImageConfig was used.
type ImageConfigReference struct {
	// The ImageConfig's name.
	Name string `json:"name"`
	// What it was used for.
	Reason string `json:"reason"`
}
