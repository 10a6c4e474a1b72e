package adjust

import (
	"context"
	"encoding/base64"
	"fmt"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/monoplane/monoplane/internal/provider/terraform/dialect"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

// Keys are connection details, as text. One that is empty is not published.
type Keys map[string]string

// Publish gives a kind the connection details that a function takes from its state.
func Publish(kind *dialect.Kind, from func(state tfschema.Values) (Keys, error)) {
	kind.Connection = func(_ context.Context, _ dialect.Call, state tfschema.Values, details map[string][]byte) error {
		keys, err := from(state)
		for key, value := range keys {
			if value != "" {
				details[key] = []byte(value)
			}
		}
		return err
	}
}

// Endpoints takes LIST_N_address and LIST_N_port from each of the lists.
func Endpoints(lists ...string) func(tfschema.Values) (Keys, error) {
	return func(state tfschema.Values) (Keys, error) {
		keys := Keys{}
		for _, list := range lists {
			items, _ := state[list].([]any)
			for i := range items {
				for _, part := range []string{"address", "port"} {
					keys[fmt.Sprintf("%s_%d_%s", list, i, part)] = Text(state, list, i, part)
				}
			}
		}
		return keys, nil
	}
}

// A Cluster is a way into a Kubernetes cluster. Its certificates and key are in base64, as the clouds give them.
type Cluster struct {
	Name, Server, CA        string
	Certificate, Key, Token string
}

// Kubeconfig returns a kubeconfig whose one context has the cluster's name.
func (c Cluster) Kubeconfig() (string, error) {
	cluster, user := &api.Cluster{Server: c.Server}, &api.AuthInfo{Token: c.Token}
	for into, encoded := range map[*[]byte]string{
		&cluster.CertificateAuthorityData: c.CA, &user.ClientCertificateData: c.Certificate, &user.ClientKeyData: c.Key,
	} {
		var err error
		if *into, err = base64.StdEncoding.DecodeString(encoded); err != nil {
			return "", fmt.Errorf("a certificate or key of cluster %s is not in base64: %w", c.Name, err)
		}
	}
	text, err := clientcmd.Write(api.Config{
		Clusters:       map[string]*api.Cluster{c.Name: cluster},
		AuthInfos:      map[string]*api.AuthInfo{c.Name: user},
		Contexts:       map[string]*api.Context{c.Name: {Cluster: c.Name, AuthInfo: c.Name}},
		CurrentContext: c.Name,
	})
	return string(text), err
}
