package version

import (
	"os"
	"strings"
	"testing"

	kubernetes "k8s.io/component-base/version"
)

func TestKubernetesIsTheOneBuiltIn(t *testing.T) {
	module, err := os.ReadFile("../../go.mod")
	if err != nil || !strings.Contains(string(module), "k8s.io/kubernetes "+Kubernetes+"\n") {
		t.Errorf("go.mod does not require Kubernetes %s (%v)", Kubernetes, err)
	}
	StampKubernetes()
	if got := kubernetes.Get(); got.GitVersion != Kubernetes || got.Major != kubernetesMajor || got.Minor != kubernetesMinor || got.GitCommit != "" {
		t.Errorf("Kubernetes reports %#v", got)
	}
}
