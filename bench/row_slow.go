package main

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"strings"
	"sync"
	"sync/atomic"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

const (
	kubernetesAPI = "kubernetes.m.crossplane.io/v1alpha1"
	slowPrefix    = "slow"
)

// measureSlowCreates times Objects of provider kubernetes before and while many creates hang. They all have the same
// kind, namespace and ProviderConfig, so they share whatever can be shared.
func measureSlowCreates(ctx context.Context, o options, r *report) error {
	return withPlane(ctx, o, func(p *plane) error {
		cluster, err := newSlowCluster(p.config)
		if err != nil {
			return err
		}
		defer cluster.Close()
		defer cluster.release()
		kubeconfig, err := cluster.kubeconfig()
		if err != nil {
			return err
		}
		objects, err := p.newManaged(ctx, kubernetesAPI, "Object", "objects", fields{"kubeconfig": string(kubeconfig)}, func(namespace string) fields {
			return fields{"credentials": fields{"source": "Secret", "secretRef": fields{"name": credentials, "namespace": namespace, "key": "kubeconfig"}}}
		})
		if err != nil {
			return err
		}
		configMap := fields{"manifest": fields{"apiVersion": "v1", "kind": "ConfigMap"}}
		quick := func(ctx context.Context, name string) error { return objects.create(ctx, configMap, name) }
		alone, err := oneByOne(ctx, numbered("alone", o.samples), o.pause, quick)
		if err != nil {
			return err
		}

		slow := numbered(slowPrefix, o.slow)
		if err := objects.submit(ctx, configMap, slow...); err != nil {
			return err
		}
		for cluster.hanging.Load() < int64(o.slow) {
			if err := sleep(ctx, o.pause); err != nil {
				return fmt.Errorf("only %d of %d creates began: %w", cluster.hanging.Load(), o.slow, err)
			}
		}
		if _, err := p.settledWrites(ctx); err != nil {
			return err
		}
		beside, err := oneByOne(ctx, numbered("beside", o.samples), o.pause, quick)
		if err != nil {
			return err
		}
		if cluster.hanging.Load() != int64(o.slow) {
			return errors.New("the plane gave up on some of the slow creates")
		}
		r.ratio(fmt.Sprint("One create beside ", o.slow, " that hang, to one alone"), median(beside), median(alone), "ms", 1.5)
		cluster.release()
		return objects.awaitReady(ctx, slow...)
	})
}

// A slowCluster is a proxy to the plane's own API, in which the writes of some objects hang until they are released.
type slowCluster struct {
	*httptest.Server
	hanging atomic.Int64
	release func()
}

func newSlowCluster(config *rest.Config) (*slowCluster, error) {
	target, err := url.Parse(config.Host)
	if err != nil {
		return nil, err
	}
	proxy := httputil.NewSingleHostReverseProxy(target)
	if proxy.Transport, err = rest.TransportFor(config); err != nil {
		return nil, err
	}
	released := make(chan struct{})
	c := &slowCluster{release: sync.OnceFunc(func() { close(released) })}
	c.Server = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet && !r.URL.Query().Has("dryRun") && strings.HasPrefix(path.Base(r.URL.Path), slowPrefix+"-") {
			c.hanging.Add(1)
			select {
			case <-released:
			case <-r.Context().Done():
			}
			c.hanging.Add(-1)
		}
		proxy.ServeHTTP(w, r)
	}))
	return c, nil
}

func (c *slowCluster) kubeconfig() ([]byte, error) {
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.Certificate().Raw})
	return clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"slow": {Server: c.URL, CertificateAuthorityData: authority}},
		Contexts:       map[string]*clientcmdapi.Context{"slow": {Cluster: "slow"}},
		CurrentContext: "slow",
	})
}
