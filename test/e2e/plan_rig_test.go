package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	planapi "github.com/monoplane/monoplane/api/plan/v1alpha1"
)

// command runs monoplane as the client's user, and returns what it printed and its exit status.
func (c *testClient) command(t testing.TB, stdin string, args ...string) (output string, status int) {
	t.Helper()
	output, err := runProgram(append(isolatedEnv(c.home), "KUBECONFIG="+c.kubeconfig), stdin, binary, args...)
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		_, stderr, _ := strings.Cut(err.Error(), "\n")
		return output + stderr, exit.ExitCode()
	}
	noError(t, err)
	return output, 0
}

// planOf returns the plan for manifests, or with none for drift, whether or not it has errors.
func (c *testClient) planOf(t testing.TB, manifests string, args ...string) (*planapi.Plan, string) {
	t.Helper()
	if manifests != "" {
		args = append(args, "-f", "-")
	}
	output, _ := c.command(t, manifests, append([]string{"plan", "-o", "json"}, args...)...)
	plan := &planapi.Plan{}
	if err := json.Unmarshal([]byte(output), plan); err != nil {
		t.Fatalf("%v in:\n%s", err, output)
	}
	return plan, output
}

// cleanPlan is planOf for a plan that must have no errors.
func (c *testClient) cleanPlan(t testing.TB, manifests string, args ...string) *planapi.Plan {
	t.Helper()
	plan, output := c.planOf(t, manifests, args...)
	if len(plan.Errors) > 0 {
		t.Fatalf("the plan has errors:\n%s", output)
	}
	return plan
}

// rollOut runs monoplane apply, which must end with everything ready.
func (c *testClient) rollOut(t testing.TB, manifests string, args ...string) string {
	t.Helper()
	// It is to give up, and say why, before it would be killed.
	timeout, stuck := patience-20*time.Second, patience-40*time.Second
	output, status := c.command(t, manifests, append([]string{"apply", "--yes", "--timeout", timeout.String(), "--stuck-after", stuck.String(), "-f", "-"}, args...)...)
	if status != 0 {
		t.Fatalf("apply ended with status %d:\n%s", status, output)
	}
	return output
}

// wantChanges compares a plan with lines such as "update File/page external update", in any order.
func wantChanges(t testing.TB, plan *planapi.Plan, want ...string) {
	t.Helper()
	var got []string
	for _, change := range plan.Changes {
		line := fmt.Sprintf("%s %s", change.Action, strings.TrimSuffix(change.Object.Kind+"/"+change.Object.ResourceName, "/"))
		if change.External != nil {
			line += " external " + string(change.External.Action)
		}
		got = append(got, line)
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		text, _ := json.MarshalIndent(plan, "", " ")
		t.Fatalf("got changes %q, want %q\n%s", got, want, text)
	}
}

// plannedField finds a field of the change to a kind. A path that starts with "external." is the provider's.
func plannedField(t testing.TB, plan *planapi.Plan, kind, path string) planapi.Field {
	t.Helper()
	for _, change := range plan.Changes {
		fields, wanted := change.Fields, path
		if inner, isExternal := strings.CutPrefix(path, "external."); isExternal && change.External != nil {
			fields, wanted = change.External.Fields, inner
		}
		if i := slices.IndexFunc(fields, func(field planapi.Field) bool { return field.Path == wanted }); i >= 0 && change.Object.Kind == kind {
			return fields[i]
		}
	}
	text, _ := json.MarshalIndent(plan, "", " ")
	t.Fatalf("no %s changes %s in:\n%s", kind, path, text)
	return planapi.Field{}
}

func wantField(t testing.TB, plan *planapi.Plan, kind, path string, want planapi.Field) {
	t.Helper()
	got := plannedField(t, plan, kind, path)
	if want.Path = got.Path; fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s: got %+v, want %+v", kind, got, want)
	}
}

// plannedXRD defines a namespaced kind whose spec and status take any text.
func plannedXRD(group, kind string) string {
	return fmt.Sprintf(`
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata: {name: %[2]ss.%[1]s}
spec:
  group: %[1]s
  names: {kind: %[3]s, plural: %[2]ss}
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties: {a: {type: string}, b: {type: string}, c: {type: string, default: usual}}
            status:
              type: object
              properties: {a: {type: string}}
---
`, group, strings.ToLower(kind), kind)
}

// plannedComposition has a step for the resources, which are YAML in flow style, after any other steps.
func plannedComposition(group, kind, steps string, resources ...string) string {
	return fmt.Sprintf(`
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: %[3]s.%[1]s}
spec:
  compositeTypeRef: {apiVersion: %[1]s/v1, kind: %[2]s}
  mode: Pipeline
  pipeline: [%[4]s
    {step: resources, functionRef: {name: function-patch-and-transform}, input: {apiVersion: pt.fn.crossplane.io/v1beta1, kind: Resources, resources: [%[5]s]}}]
---
`, group, kind, strings.ToLower(kind), steps, strings.Join(resources, ", "))
}

func plannedConfigMap(name, value string, patches ...string) string {
	return fmt.Sprintf("{name: %s, readinessChecks: [{type: None}], base: {apiVersion: v1, kind: ConfigMap, data: {fixed: %q}}, patches: [%s]}", name, value, strings.Join(patches, ", "))
}

func plannedXR(group, kind, name, spec string) string {
	return fmt.Sprintf("{apiVersion: %s/v1, kind: %s, metadata: {name: %s}, spec: {%s}}\n---\n", group, kind, name, spec)
}

func plannedEnvironment(name, value string) (manifest, step string) {
	return fmt.Sprintf("{apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig, metadata: {name: %s}, data: {region: %q}}\n---\n", name, value),
		"{step: environment, functionRef: {name: function-environment-configs}, input: {apiVersion: environmentconfigs.fn.crossplane.io/v1beta1, kind: Input, " +
			"spec: {environmentConfigs: [{type: Reference, ref: {name: " + name + "}}]}}},"
}

const fromEnvironment = "{type: FromEnvironmentFieldPath, fromFieldPath: region, toFieldPath: data.region}"
