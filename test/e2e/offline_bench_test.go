package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const benchComposition = `apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: twenty}
spec:
  compositeTypeRef: {apiVersion: patch-and-transform.example.org/v1, kind: Cache}
  pipeline:
  - step: resources
    functionRef: {name: function-patch-and-transform}
    input:
      apiVersion: pt.fn.crossplane.io/v1beta1
      kind: Resources
      resources:
%s
  - step: ready
    functionRef: {name: function-auto-ready}
`

const benchResource = `
      - name: part-%d
        base: {%s}
        patches:
        - {fromFieldPath: spec.size, toFieldPath: "metadata.labels[size]"}
        - fromFieldPath: metadata.name
          toFieldPath: "metadata.annotations[note]"
          transforms: [{type: string, string: {type: Format, fmt: "for %%s"}}]`

// BenchmarkRender times the whole process on a Composition of 20 resources. Its CPU time suffers less from other load.
func BenchmarkRender(b *testing.B) {
	example := filepath.Join(repository, "examples", "functions", "patch-and-transform")
	for _, kinds := range []struct{ name, base string }{
		{"kubernetes", "apiVersion: v1, kind: ConfigMap"},
		{"built-in-provider", "apiVersion: local.m.monoplane.dev/v1alpha1, kind: File"},
		{"other-provider", "apiVersion: kubernetes.m.crossplane.io/v1alpha1, kind: Thing"},
	} {
		b.Run(kinds.name, func(b *testing.B) {
			var resources strings.Builder
			for i := range 20 {
				fmt.Fprintf(&resources, benchResource, i, kinds.base)
			}
			composition := filepath.Join(b.TempDir(), "composition.yaml")
			noError(b, os.WriteFile(composition, fmt.Appendf(nil, benchComposition, &resources), 0o600))
			var cpu time.Duration
			for b.Loop() {
				command := exec.CommandContext(b.Context(), binary, "render", filepath.Join(example, "xr.yaml"), composition, "--xrd", filepath.Join(example, "definition.yaml"))
				output, err := command.CombinedOutput()
				if err != nil || strings.Count(string(output), "note: for shop") != 20 {
					b.Fatalf("%v\n%s", err, output)
				}
				cpu += command.ProcessState.UserTime() + command.ProcessState.SystemTime()
			}
			b.ReportMetric(float64(cpu.Milliseconds())/float64(b.N), "cpu-ms/op")
		})
	}
}
