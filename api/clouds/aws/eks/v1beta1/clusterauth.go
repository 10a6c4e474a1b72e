package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// A ClusterAuth keeps a kubeconfig for an EKS cluster in its connection Secret, with a token that it renews.
// It makes nothing in AWS.
type ClusterAuth struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   ClusterAuthSpec   `json:"spec"`
	Status ClusterAuthStatus `json:"status,omitempty"`
}

// ClusterAuthSpec is what is asked.
type ClusterAuthSpec struct {
	ForProvider ClusterAuthParameters `json:"forProvider"`
}

// ClusterAuthParameters name a cluster.
type ClusterAuthParameters struct {
	// The cluster's region.
	Region string `json:"region"`
	// The cluster's name in EKS.
	ClusterName string `json:"clusterName,omitempty"`
	// How long a token is kept before the next is made: 10m at most, since EKS accepts one for 15m.
	// +kubebuilder:default="10m0s"
	RefreshPeriod *metav1.Duration `json:"refreshPeriod,omitempty"`
}

// ClusterAuthStatus is what was found.
type ClusterAuthStatus struct {
	AtProvider ClusterAuthObservation `json:"atProvider,omitempty"`
}

// ClusterAuthObservation describes the token.
type ClusterAuthObservation struct {
	// When the token was made.
	LastRefreshTime *metav1.Time `json:"lastRefreshTime,omitempty"`
}
