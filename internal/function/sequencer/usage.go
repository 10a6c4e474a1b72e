package sequencer

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/monoplane/monoplane/internal/function"
)

const (
	usageV1 = "apiextensions.crossplane.io/v1beta1"
	usageV2 = "protection.crossplane.io/v1beta1"

	// maxUsages is needed because two patterns make a Usage for each pair of their matches.
	maxUsages = 2000
)

// A usageStyle says how to write the Usages that make each resource outlive the next in its sequence.
type usageStyle struct{ v1, replayDeletion bool }

// addAll adds a Usage for each pair of neighbours that exist.
func (s *usageStyle) addAll(ctx context.Context, usages map[string]function.Resource, sequence []pattern, request *function.Request) error {
	observed := request.Observed.Resources
	for i := 1; i < len(sequence); i++ {
		usedNames := sequence[i-1].among(ctx, request.Desired.Resources)
		for _, userName := range sequence[i].among(ctx, observed) {
			user := observed[userName].Object
			if isUsage(user) {
				continue
			}
			for _, usedName := range usedNames {
				used, exists := observed[usedName]
				// A resource that used itself could never be deleted.
				if !exists || usedName == userName {
					continue
				}
				usage, err := s.usage(used.Object, user)
				if err != nil {
					return fmt.Errorf("resource %q: %w", usedName, err)
				}
				usages[userName+"-"+usedName+"-usage"] = function.Resource{Object: usage, Ready: function.ReadyTrue}
				if len(usages) > maxUsages {
					return fmt.Errorf("the rules need more than the limit of %d Usages; match fewer resources, or set createOnly", maxUsages)
				}
			}
		}
	}
	return nil
}

func isUsage(object function.Object) bool {
	return (object["apiVersion"] == usageV1 || object["apiVersion"] == usageV2) && (object["kind"] == "Usage" || object["kind"] == "ClusterUsage")
}

func (s *usageStyle) usage(used, user function.Object) (function.Object, error) {
	apiVersion, kind := usageV2, "ClusterUsage"
	metadata := function.Object{"name": usageName(used, user)}
	switch namespace := function.Field[string](used, "metadata", "namespace"); {
	case s.v1 && namespace != "":
		return nil, fmt.Errorf("usageVersion v1 cannot protect an object in namespace %s: use v2", namespace)
	case s.v1:
		apiVersion, kind = usageV1, "Usage"
	case namespace != "":
		kind, metadata["namespace"] = "Usage", namespace
	}
	return function.Object{
		"apiVersion": apiVersion, "kind": kind, "metadata": metadata,
		"spec": function.Object{"of": reference(used), "by": reference(user), "reason": "dependency", "replayDeletion": s.replayDeletion},
	}, nil
}

func reference(object function.Object) function.Object {
	return function.Object{
		"apiVersion":  object["apiVersion"],
		"kind":        object["kind"],
		"resourceRef": function.Object{"name": function.Field[string](object, "metadata", "name")},
	}
}

// usageName names both ends in 63 characters. Existing Usages carry these names, so the scheme cannot change.
func usageName(used, user function.Object) string {
	const longest = 63
	end := func(object function.Object) string {
		return function.Field[string](object, "kind") + "-" + function.Field[string](object, "metadata", "name")
	}
	name := strings.ToLower(end(user) + "-" + end(used))
	sum := sha256.Sum256([]byte(name))
	suffix := fmt.Sprintf("-%x-dependency", sum[:3])
	if room := longest - len(suffix); len(name) > room {
		name = name[:room]
		// Neither a doubled dash nor a dot before one belongs in a name.
		if last := name[room-1]; last == '-' || last == '.' {
			name = name[:room-1]
		}
	}
	return name + suffix
}
