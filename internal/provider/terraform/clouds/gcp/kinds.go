package gcp

import (
	"strings"

	"github.com/monoplane/monoplane/internal/provider/terraform/clouds/adjust"
	"github.com/monoplane/monoplane/internal/provider/terraform/dialect"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

var published = map[string]func(tfschema.Values) (adjust.Keys, error){
	"google_container_cluster":     clusterKeys,
	"google_sql_database_instance": serverCertificateKeys,
	"google_redis_cluster":         adjust.Endpoints("discovery_endpoints"),
	"google_redis_instance": func(state tfschema.Values) (adjust.Keys, error) {
		return adjust.Keys{"host": adjust.Text(state, "host"), "port": adjust.Text(state, "port")}, nil
	},
}

func (gcp) Adjust(kind *dialect.Kind) {
	if keys := published[kind.Type.Name]; keys != nil && !kind.Type.Data {
		adjust.Publish(kind, keys)
	}
}

func clusterKeys(state tfschema.Values) (adjust.Keys, error) {
	endpoint := adjust.Text(state, "endpoint")
	if endpoint == "" {
		return nil, nil
	}
	cluster := adjust.Cluster{
		Name: adjust.Text(state, "name"), Server: "https://" + strings.TrimPrefix(endpoint, "https://"),
		Certificate: adjust.Text(state, "master_auth", 0, "client_certificate"), Key: adjust.Text(state, "master_auth", 0, "client_key"),
	}
	// A DNS endpoint has a public certificate, which the cluster's own authority has not signed.
	if endpoint != adjust.Text(state, "control_plane_endpoints_config", 0, "dns_endpoint_config", 0, "endpoint") {
		cluster.CA = adjust.Text(state, "master_auth", 0, "cluster_ca_certificate")
	}
	kubeconfig, err := cluster.Kubeconfig()
	return adjust.Keys{"kubeconfig": kubeconfig}, err
}

func serverCertificateKeys(state tfschema.Values) (adjust.Keys, error) {
	keys := adjust.Keys{}
	for key, attribute := range map[string]string{
		"Cert": "cert", "CommonName": "common_name", "CreateTime": "create_time", "ExpirationTime": "expiration_time", "Sha1Fingerprint": "sha1_fingerprint",
	} {
		keys["serverCACertificate"+key] = adjust.Text(state, "server_ca_cert", 0, attribute)
	}
	return keys, nil
}
