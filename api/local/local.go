// Package local holds the kinds of the provider that keeps files on the control plane's own disk.
//
// +groupName=local.monoplane.dev
// +versionName=v1alpha1
package local

import (
	"embed"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

//go:generate go tool controller-gen crd paths=. output:crd:dir=schemas

// Schemas holds the kinds' own fields. The served CRDs add those that all managed resources share.
//
//go:embed schemas
var Schemas embed.FS

// A File is a file below the control plane's local root.
// +kubebuilder:printcolumn:name="PATH",type=string,JSONPath=".status.atProvider.path"
type File struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              FileSpec   `json:"spec"`
	Status            FileStatus `json:"status,omitempty"`
}

// FileSpec is what is asked of a file.
type FileSpec struct {
	ForProvider FileParameters `json:"forProvider"`
}

// FileParameters are the settings that the file is kept at.
type FileParameters struct {
	// Where the file is, relative to the local root, or to the namespace's folder in it.
	// The default is the external name. Missing folders are made.
	// +kubebuilder:validation:MaxLength=1024
	Path string `json:"path,omitempty"`
	// A folder to put in front of path.
	// +kubebuilder:validation:MaxLength=1024
	Directory string `json:"directory,omitempty"`
	// The file's text. With neither this nor contentSecretRef, the file starts empty and may hold anything.
	Content *string `json:"content,omitempty"`
	// Permissions in octal, such as "0640". A file starts with 0644, or 0600 if its content is from a Secret.
	// +kubebuilder:validation:Pattern=`^0?[4-7][0-7]{2}$`
	Mode string `json:"mode,omitempty"`
}

// FileStatus is what was found of a file.
type FileStatus struct {
	AtProvider FileObservation `json:"atProvider,omitempty"`
}

// FileObservation is the file as it was last seen.
type FileObservation struct {
	// Where the file is, relative to the local root.
	Path string `json:"path,omitempty"`
	// Permissions in octal.
	Mode string `json:"mode,omitempty"`
	// The SHA-256 of the content in hex, when spec.forProvider.content is set.
	SHA256 string `json:"sha256,omitempty"`
}

// A Directory is a folder below the control plane's local root. It is removed only once it holds no files.
// +kubebuilder:printcolumn:name="PATH",type=string,JSONPath=".status.atProvider.path"
type Directory struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              DirectorySpec   `json:"spec"`
	Status            DirectoryStatus `json:"status,omitempty"`
}

// DirectorySpec is what is asked of a folder.
type DirectorySpec struct {
	ForProvider DirectoryParameters `json:"forProvider"`
}

// DirectoryParameters are the settings that the folder is kept at.
type DirectoryParameters struct {
	// Where the folder is, relative to the local root, or to the namespace's folder in it.
	// The default is the external name. Missing folders above it are made.
	// +kubebuilder:validation:MaxLength=1024
	Path string `json:"path,omitempty"`
	// Permissions in octal, such as "0750". A folder starts with 0755.
	// +kubebuilder:validation:Pattern=`^0?7[0-7]{2}$`
	Mode string `json:"mode,omitempty"`
}

// DirectoryStatus is what was found of a folder.
type DirectoryStatus struct {
	AtProvider DirectoryObservation `json:"atProvider,omitempty"`
}

// DirectoryObservation is the folder as it was last seen.
type DirectoryObservation struct {
	// Where the folder is, relative to the local root.
	Path string `json:"path,omitempty"`
	// What a File of the same scope puts in spec.forProvider.directory to be in this folder.
	Directory string `json:"directory,omitempty"`
	// Permissions in octal.
	Mode string `json:"mode,omitempty"`
}

// A ProviderConfig has no settings here: it only carries annotations. The one named "default" need not exist.
type ProviderConfig struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
}
