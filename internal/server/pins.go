//go:build pins

// k8s.io/kubernetes asks for these modules at v0.0.0, which does not exist.
// Importing them keeps `go mod tidy` from dropping the versions that go.mod pins.

package server

import (
	_ "k8s.io/cri-streaming/pkg/streaming"
	_ "k8s.io/sample-apiserver/pkg/apis/wardle"
)
