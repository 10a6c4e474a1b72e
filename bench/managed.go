package main

import "context"

// credentials names the Secret and the ProviderConfig of a namespace of managed resources.
const credentials = "main"

// managed is a namespace of managed resources of one kind, which share a ProviderConfig.
type managed struct {
	changes
	apiVersion, kind string
	objects          *mirror
}

func (c *client) newManaged(ctx context.Context, apiVersion, kind, plural string, secret fields, config func(namespace string) fields) (*managed, error) {
	namespace, err := c.newNamespace(ctx)
	if err != nil {
		return nil, err
	}
	if err := create(ctx, c.resource("v1", "secrets").Namespace(namespace), newObject("v1", "Secret", credentials, fields{"stringData": secret})); err != nil {
		return nil, err
	}
	err = create(ctx, c.resource(apiVersion, "providerconfigs").Namespace(namespace), newObject(apiVersion, "ProviderConfig", credentials, fields{"spec": config(namespace)}))
	if err != nil {
		return nil, err
	}
	m := &managed{apiVersion: apiVersion, kind: kind}
	m.objects, err = m.mirror(c.open, c.resource(apiVersion, plural).Namespace(namespace))
	return m, err
}

// create returns once the resources are Ready.
func (m *managed) create(ctx context.Context, forProvider fields, names ...string) error {
	if err := m.submit(ctx, forProvider, names...); err != nil {
		return err
	}
	return m.awaitReady(ctx, names...)
}

func (m *managed) submit(ctx context.Context, forProvider fields, names ...string) error {
	return inBulk(ctx, names, func(ctx context.Context, name string) error {
		spec := fields{"providerConfigRef": fields{"kind": "ProviderConfig", "name": credentials}, "forProvider": forProvider}
		return create(ctx, m.objects, newObject(m.apiVersion, m.kind, name, fields{"spec": spec}))
	})
}

func (m *managed) awaitReady(ctx context.Context, names ...string) error {
	return m.await(ctx, "Ready", m.objects.ready, names...)
}
