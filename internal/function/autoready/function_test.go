package autoready

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/functiontest"
)

func TestKinds(t *testing.T) {
	const (
		early = `"2026-01-01T00:00:00Z"`
		late  = `"2026-01-02T00:00:00Z"`
	)
	for text, want := range map[string]bool{
		`v1, kind: Namespace`:             true,
		`v1, kind: ServiceAccount`:        true,
		`example.org/v1, kind: ConfigMap`: false,

		`v1, kind: PersistentVolumeClaim, status: {phase: Pending}`:                            false,
		`v1, kind: Pod, status: {phase: Running, conditions: [{type: Ready, status: "True"}]}`: true,
		`networking.k8s.io/v1, kind: Ingress`:                                                  false,
		`networking.k8s.io/v1, kind: Ingress, status: {loadBalancer: {ingress: [{ip: x}]}}`:    true,

		`apps/v1, kind: Deployment, spec: {replicas: 0}`:                                                              false,
		`apps/v1, kind: StatefulSet, spec: {replicas: 0}`:                                                             false,
		`apps/v1, kind: StatefulSet, spec: {replicas: 0}, status: {currentRevision: a, updateRevision: a}`:            true,
		`apps/v1, kind: StatefulSet, status: {readyReplicas: 1, currentReplicas: 1, currentRevision: a}`:              false,
		`apps/v1, kind: DaemonSet, status: {desiredNumberScheduled: 0, numberReady: 0}`:                               false,
		`apps/v1, kind: DaemonSet, status: {desiredNumberScheduled: 0, numberReady: 0, observedGeneration: 1}`:        true,
		`apps/v1, kind: ReplicaSet, metadata: {generation: 2}, status: {observedGeneration: 1, availableReplicas: 1}`: false,

		`batch/v1, kind: Job, status: {conditions: [{type: Failed, status: "True"}]}`:                           false,
		`batch/v1, kind: CronJob, status: {lastScheduleTime: ` + late + `, lastSuccessfulTime: ` + early + `}`:  false,
		`batch/v1, kind: CronJob, status: {lastScheduleTime: ` + early + `, lastSuccessfulTime: ` + early + `}`: true,
		`batch/v1, kind: CronJob, status: {lastScheduleTime: ` + late + `, active: [{}]}`:                       true,

		`autoscaling/v2, kind: HorizontalPodAutoscaler, status: {conditions: [{type: ScalingActive, status: "False"}]}`: false,
	} {
		if got := ready(functiontest.Object(t, `{apiVersion: `+text+`}`)); got != want {
			t.Errorf("%s: got %t", text, got)
		}
	}
}

func TestCustomChecks(t *testing.T) {
	response := functiontest.Run(t, Function{}.Compile, `
ttl: 5m
celHealthCheckCustomizationFrom: "[example.org/settings].[checks]"
celHealthCheckCustomization:
  _v1_ConfigMap: object.data.size > 2`, `
context: {example.org/settings: {checks: {_v1_ConfigMap: "false", example.org_v1_Part: "object.status.up"}}}
desired: {resources: {large: {}, small: {}, broken: {}, part: {}, secret: {}}}
observed:
  resources:
    large: {resource: {apiVersion: v1, kind: ConfigMap, data: {size: 3}}}
    small: {resource: {apiVersion: v1, kind: ConfigMap, data: {size: 1}}}
    broken: {resource: {apiVersion: example.org/v1, kind: Part}}
    part: {resource: {apiVersion: example.org/v1, kind: Part, status: {up: true}}}
    secret: {resource: {apiVersion: v1, kind: Secret}}`)
	for name, want := range map[string]function.Readiness{
		"large": function.ReadyTrue, "small": function.ReadyFalse, "broken": function.ReadyUnspecified,
		"part": function.ReadyTrue, "secret": function.ReadyTrue,
	} {
		if got := response.Desired.Resources[name].Ready; got != want {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
	functiontest.Says(t, response, function.SeverityWarning, `resource "broken": health check example.org_v1_Part: no such key: status`)
	if response.TTL != 5*time.Minute {
		t.Errorf("TTL is %v", response.TTL)
	}
}

func TestCompileRefuses(t *testing.T) {
	functiontest.Refuses(t, Function{}.Compile, map[string]string{
		`{ttl: soon}`: `ttl "soon" is not a duration`,
		`{tll: 1m}`:   `unknown field "tll"`,
		`{celHealthCheckCustomization: {Pod: "true"}}`:  "not of the form group_version_Kind",
		`{celHealthCheckCustomization: {_v1_Pod: "1"}}`: "celHealthCheckCustomization[_v1_Pod]: the expression gives int, not bool",
	})
}

func TestARunEndsWithItsContext(t *testing.T) {
	runner, err := Function{}.Compile(nil)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	request := functiontest.Request(t, `{observed: {resources: {a: {}}}, desired: {resources: {a: {}}}}`)
	if _, err := runner.Run(ctx, request); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
