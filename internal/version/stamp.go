package version

import (
	"sync/atomic"
	_ "unsafe" // For go:linkname.

	_ "k8s.io/component-base/version" // Holds the variables below.
)

// Kubernetes learns its version from linker flags, which `go run` and `go install` cannot pass,
// and its only setter refuses anything but v0.0.0. So the variables are reached by name.

//go:linkname gitVersion k8s.io/component-base/version.dynamicGitVersion
var gitVersion atomic.Value

//go:linkname gitMajor k8s.io/component-base/version.gitMajor
var gitMajor string

//go:linkname gitMinor k8s.io/component-base/version.gitMinor
var gitMinor string

//go:linkname gitCommit k8s.io/component-base/version.gitCommit
var gitCommit string

// StampKubernetes makes the embedded API server and kubectl report their real version.
// Without it they report one that `kubectl version` and Helm cannot parse. Call it before using either.
func StampKubernetes() {
	gitVersion.Store(Kubernetes)
	gitMajor, gitMinor, gitCommit = kubernetesMajor, kubernetesMinor, ""
}
