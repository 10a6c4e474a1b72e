// Package nop is the provider whose resources stand for nothing. Hand [Provider] to the life cycle.
package nop

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/monoplane/monoplane/api/crossplane"
	nopapi "github.com/monoplane/monoplane/api/nop"
	"github.com/monoplane/monoplane/internal/external"
)

// Provider returns the provider.
func Provider() (*external.Provider, error) {
	shapes, err := external.ReadShapes(nopapi.Schemas)
	if err != nil {
		return nil, err
	}
	shape := shapes["NopResource"]
	return &external.Provider{
		Name:    "nop",
		Config:  external.ConfigKind{Shape: external.Shape{Group: shape.Group, Version: shape.Version}, None: true},
		Connect: func(context.Context, external.Config) (external.Connection, error) { return nowhere{}, nil },
		Kinds:   []external.Kind{{Shape: shape, Prepare: external.Preparing(prepare), Handler: external.Typed(nothing{})}},
	}, nil
}

type nowhere struct{}

func (nowhere) Server(context.Context) (string, error) { return "nowhere", nil }

func (nowhere) Close() {}

type parameters struct {
	nopapi.NopResourceParameters
	Born   metav1.Time                   `json:"born"`
	Status nopapi.NopResourceObservation `json:"status"`
}

type (
	resource    = external.Resource[parameters]
	observation = external.Observation[parameters, nopapi.NopResourceObservation]
)

func prepare(_ context.Context, subject *external.Subject) (parameters, error) {
	var object nopapi.NopResource
	err := external.Fields(subject.Object.Object).Decode(&object)
	return parameters{object.Spec.ForProvider, object.CreationTimestamp, object.Status.AtProvider}, err
}

type nothing struct{}

// Identity is the object's own, since there is nothing that two could share.
func (nothing) Identity(r resource) (string, error) {
	return fmt.Sprintf("nothing %q", r.Namespace+"/"+r.Name), nil
}

func (nothing) Observe(_ context.Context, _ nowhere, r resource) (seen observation, err error) {
	if r.Deleting {
		return seen, nil
	}
	seen = observation{Exists: r.ReadOnly || len(r.Private) > 0 || r.Applied != nil, Adoptable: true, AtProvider: r.Parameters.Status, ConnectionDetails: map[string][]byte{}}
	for _, detail := range r.Parameters.ConnectionDetails {
		seen.ConnectionDetails[detail.Name] = []byte(detail.Value)
	}
	seen.Conditions, seen.RenewIn, err = conditionsAt(time.Since(r.Parameters.Born.Time), r.Parameters.ConditionAfter)
	return seen, err
}

// conditionsAt also returns how long it is until the next one is due, or zero.
func conditionsAt(age time.Duration, schedule []nopapi.ConditionAfter) (due []crossplane.Condition, next time.Duration, err error) {
	byType := map[string]crossplane.Condition{crossplane.TypeReady: crossplane.False(crossplane.TypeReady, crossplane.ReasonCreating, "")}
	since := map[string]time.Duration{}
	for i, entry := range schedule {
		at, err := time.ParseDuration(entry.Time)
		switch {
		case err != nil || at < 0:
			return nil, 0, fmt.Errorf("spec.forProvider.conditionAfter[%d].time is %q: write a time such as 30s", i, entry.Time)
		case at <= age && at >= since[entry.ConditionType]:
			since[entry.ConditionType] = at
			byType[entry.ConditionType] = crossplane.Condition{Type: entry.ConditionType, Status: entry.ConditionStatus, Reason: entry.ConditionReason}
		case at > age && (next == 0 || at-age < next):
			next = at - age
		}
	}
	for _, conditionType := range slices.Sorted(maps.Keys(byType)) {
		due = append(due, byType[conditionType])
	}
	return due, next, nil
}

func (nothing) Create(context.Context, nowhere, resource) (external.Result, error) {
	return external.Result{Private: []byte("created")}, nil
}

func (nothing) Update(context.Context, nowhere, resource, external.Diff) (external.Result, error) {
	return external.Result{}, nil
}

func (nothing) Delete(context.Context, nowhere, resource) error { return nil }
