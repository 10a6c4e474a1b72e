package v1

import (
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
)

func TestEffectiveMode(t *testing.T) {
	steps, templates := []PipelineStep{{}}, []runtime.RawExtension{{}}
	for name, test := range map[string]struct {
		spec CompositionSpec
		want CompositionMode
	}{
		"a pipeline":       {CompositionSpec{Pipeline: steps}, ModePipeline},
		"resources":        {CompositionSpec{Resources: templates}, ModeResources},
		"both":             {CompositionSpec{Pipeline: steps, Resources: templates}, ModeResources},
		"both, and a mode": {CompositionSpec{Mode: ModePipeline, Pipeline: steps, Resources: templates}, ModePipeline},
	} {
		if got := test.spec.EffectiveMode(); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}
