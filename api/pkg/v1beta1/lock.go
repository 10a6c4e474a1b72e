package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	apiextensions "github.com/monoplane/monoplane/api/apiextensions/v1"
)

// LockName is the name of the one Lock.
const LockName = "lock"

// The condition of the Lock, and its reasons.
const (
	TypeResolved     = "Resolved"
	ReasonResolved   = "DependencyResolutionSucceeded"
	ReasonUnresolved = "DependencyResolutionFailed"
)

// The Lock lists the installed packages and what each needs. The plane writes it.
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:printcolumn:name="RESOLVED",type=string,JSONPath=".status.conditions[?(@.type=='Resolved')].status"
// +kubebuilder:printcolumn:name="AGE",type=date,JSONPath=".metadata.creationTimestamp"
type Lock struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// One entry a repository.
	Packages []LockPackage `json:"packages,omitempty"`
	// Whether every package has what it needs.
	// +kubebuilder:default={"observedGeneration":-1}
	Status apiextensions.ConditionedStatus `json:"status,omitempty"`
}

// A LockPackage is an installed package.
type LockPackage struct {
	PackageType `json:",inline"`

	// The name of the active revision, or of the package if something built in stands in for it.
	Name string `json:"name"`
	// The name of the Provider, Configuration or Function.
	InstalledAs string `json:"installedAs,omitempty"`
	// The registry and repository.
	Source string `json:"source"`
	// The tag or digest.
	Version string `json:"version"`
	// The tag, where the package was named by a tag and a digest together.
	ResolvedVersion string `json:"resolvedVersion,omitempty"`
	// The packages that it needs.
	Dependencies []Dependency `json:"dependencies"`
}

// A Dependency is a package that another needs.
type Dependency struct {
	PackageType `json:",inline"`

	// The registry and repository.
	Package string `json:"package"`
	// A range of versions, or a digest.
	Constraints string `json:"constraints"`
}

// A PackageType says what sort of package is meant.
type PackageType struct {
	// The group and version of the package's kind.
	APIVersion string `json:"apiVersion,omitempty"`
	// The package's kind.
	Kind string `json:"kind,omitempty"`
	// The older way to give the kind.
	// +kubebuilder:validation:Enum=Configuration;Provider;Function
	Type string `json:"type,omitempty"`
}
