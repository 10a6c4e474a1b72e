// Package version says which Monoplane this is, and which Kubernetes it is built from.
package version

import "runtime/debug"

// Kubernetes is the release of the embedded API server and kubectl.
const Kubernetes = "v" + kubernetesMajor + "." + kubernetesMinor + ".2"

const (
	kubernetesMajor = "1"
	kubernetesMinor = "37"
)

// Monoplane returns the version that the Go toolchain recorded in the binary, or "devel".
func Monoplane() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
