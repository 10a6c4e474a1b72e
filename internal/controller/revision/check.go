package revision

import (
	"context"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
)

const (
	typeValidPipeline     = "ValidPipeline"
	reasonValidPipeline   = "ValidPipeline"
	reasonInvalidPipeline = "InvalidPipeline"
)

// A Check says why a revision cannot run, if it cannot. It is asked again when anything that it read
// through the client changes.
type Check func(ctx context.Context, client *kube.Client, revision *v1.CompositionRevision) error

func (check Check) report(ctx context.Context, pass *loop.Pass) error {
	revision, err := kube.Decode[v1.CompositionRevision](pass.Object)
	if err != nil {
		return err
	}
	if unused := unusedFields(&revision.Spec.CompositionSpec); unused != "" {
		pass.Warn("UnusedFields", "Mode "+string(revision.Spec.EffectiveMode())+" does not use "+unused+": remove what is unused, or change spec.mode")
	}
	if err := check(ctx, pass.Client, revision); err != nil {
		pass.SetCondition(crossplane.False(typeValidPipeline, reasonInvalidPipeline, err.Error()))
		return loop.WithReason(reasonInvalidPipeline, err)
	}
	pass.SetCondition(crossplane.True(typeValidPipeline, reasonValidPipeline))
	return nil
}

// unusedFields names what belongs to the other mode. Crossplane accepts that, so it cannot be refused.
func unusedFields(spec *v1.CompositionSpec) string {
	switch mode := spec.EffectiveMode(); {
	case mode == v1.ModePipeline && len(spec.Resources)+len(spec.PatchSets) > 0:
		return "spec.resources or spec.patchSets"
	case mode == v1.ModeResources && len(spec.Pipeline) > 0:
		return "spec.pipeline"
	}
	return ""
}
