package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// parts is how many ConfigMaps each XR has.
const parts = 5

const (
	composedAPI = "bench.example.org/v1"
	// floorAPI has the same kind with no controller. There the driver itself makes the writes that no control plane could avoid.
	floorAPI = "floor.example.org/v1"
)

// apps is a namespace of XRs.
type apps struct {
	changes
	apiVersion    string
	xrs, children *mirror
	// close ends the watches.
	close context.CancelFunc
}

// A revision is the part of the children's data that changes: by an edit to the XR, and by one to the Composition.
type revision struct{ version, memory string }

var original = revision{version: "1", memory: "8Gi"}

func (r revision) wantData(xr string, part int) map[string]string {
	return map[string]string{"part": strconv.Itoa(part), "version": r.version, "memory": r.memory, "workers": "12", "host": xr + ".eu-west.example.org"}
}

// defineApps installs the kind, and returns a first namespace for it.
func (c *client) defineApps(ctx context.Context, apiVersion string) (*apps, error) {
	var err error
	if apiVersion == floorAPI {
		err = c.apply(ctx, "customresourcedefinitions", "floor.yaml")
	} else {
		err = errors.Join(c.apply(ctx, "compositeresourcedefinitions", "xrd.yaml"), c.apply(ctx, "compositions", "composition.yaml"))
	}
	if err != nil {
		return nil, err
	}
	return c.newApps(ctx, apiVersion)
}

func (c *client) newApps(ctx context.Context, apiVersion string) (*apps, error) {
	namespace, err := c.newNamespace(ctx)
	if err != nil {
		return nil, err
	}
	a := &apps{apiVersion: apiVersion}
	var watching context.Context
	watching, a.close = context.WithCancel(c.open)
	if a.children, err = a.mirror(watching, c.resource("v1", "configmaps").Namespace(namespace)); err != nil {
		return nil, err
	}
	a.xrs, err = a.mirror(watching, c.resource(apiVersion, "apps").Namespace(namespace))
	return a, err
}

// create returns once the XRs are Ready, and their children have the right data.
func (a *apps) create(ctx context.Context, want revision, names ...string) error {
	if err := inBulk(ctx, names, a.writeCreate); err != nil {
		return err
	}
	return a.await(ctx, "Ready with the right data", func(name string) bool { return a.xrs.ready(name) && a.holds(name, want) }, names...)
}

// creating is create as a step.
func (a *apps) creating(want revision) step {
	return func(ctx context.Context, name string) error { return a.create(ctx, want, name) }
}

func (a *apps) writeCreate(ctx context.Context, name string) error {
	spec := fields{"region": "eu-west", "size": "large", "replicas": int64(3), "version": original.version}
	xr, err := a.xrs.Create(ctx, newObject(a.apiVersion, "App", name, fields{"spec": spec}), metav1.CreateOptions{})
	if err != nil || a.apiVersion != floorAPI {
		return err
	}
	children := numbered(name, parts)
	err = inBulk(ctx, children, func(ctx context.Context, child string) error {
		configMap := newObject("v1", "ConfigMap", child, fields{"data": original.wantData(name, slices.Index(children, child))})
		configMap.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(xr, xr.GroupVersionKind())})
		return create(ctx, a.children, configMap)
	})
	if err != nil {
		return err
	}
	return patch(ctx, a.xrs, name, `{"status":{"conditions":[{"type":"Ready","status":"True"}]}}`, "status")
}

// update gives the XRs another version, and returns once their children have it.
func (a *apps) update(ctx context.Context, want revision, names ...string) error {
	err := inBulk(ctx, names, func(ctx context.Context, name string) error {
		if err := patch(ctx, a.xrs, name, fmt.Sprintf(`{"spec":{"version":%q}}`, want.version)); err != nil || a.apiVersion != floorAPI {
			return err
		}
		return inBulk(ctx, numbered(name, parts), func(ctx context.Context, child string) error {
			return patch(ctx, a.children, child, fmt.Sprintf(`{"data":{"version":%q}}`, want.version))
		})
	})
	if err != nil {
		return err
	}
	return a.awaitData(ctx, want, names...)
}

// remove returns once the XRs and their children are gone.
func (a *apps) remove(ctx context.Context, names ...string) error {
	err := inBulk(ctx, names, func(ctx context.Context, name string) error {
		if a.apiVersion == floorAPI {
			// The children go first, so that the garbage collector has nothing to do.
			err := inBulk(ctx, numbered(name, parts), func(ctx context.Context, child string) error {
				return a.children.Delete(ctx, child, metav1.DeleteOptions{})
			})
			if err != nil {
				return err
			}
		}
		return a.xrs.Delete(ctx, name, metav1.DeleteOptions{})
	})
	if err != nil {
		return err
	}
	return a.await(ctx, "gone", func(name string) bool { return a.xrs.get(name) == nil && len(a.children.controlledBy(name)) == 0 }, names...)
}

func (a *apps) awaitData(ctx context.Context, want revision, names ...string) error {
	return a.await(ctx, "updated", func(name string) bool { return a.holds(name, want) }, names...)
}

// holds reports whether an XR controls exactly its five ConfigMaps, with the right data.
func (a *apps) holds(name string, want revision) bool {
	children := a.children.controlledBy(name)
	if len(children) != parts {
		return false
	}
	for part := range parts {
		data := want.wantData(name, part)
		if !slices.ContainsFunc(children, func(child *seen) bool { return maps.Equal(child.data, data) }) {
			return false
		}
	}
	return true
}
