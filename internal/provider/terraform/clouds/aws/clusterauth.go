package aws

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	eks "github.com/monoplane/monoplane/api/clouds/aws/eks/v1beta1"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/clouds/adjust"
	"github.com/monoplane/monoplane/internal/provider/terraform/dialect"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

const (
	// longestRefresh leaves a token's users five of the fifteen minutes for which EKS accepts it.
	longestRefresh = 10 * time.Minute
	// signerLifetime is half a session.
	signerLifetime = 30 * time.Minute
)

type (
	clusterAuths    struct{}
	clusterAuth     = external.Resource[eks.ClusterAuthParameters]
	authObservation = external.Observation[eks.ClusterAuthParameters, eks.ClusterAuthObservation]

	cluster struct{ region, name string }
	token   struct {
		made    time.Time
		details map[string][]byte
	}
)

var errNothingInAWS = errors.New("a ClusterAuth has nothing in AWS to create, change or delete")

// Identity is the cluster's, so that a tenant gets into a cluster of its own and no other.
func (clusterAuths) Identity(auth clusterAuth) (string, error) {
	if auth.Parameters.ClusterName == "" {
		return "", errors.New("spec.forProvider.clusterName is not set: give it, clusterNameRef or clusterNameSelector")
	}
	if period := refreshPeriod(auth); period < time.Second || period > longestRefresh {
		return "", fmt.Errorf("spec.forProvider.refreshPeriod is %s: write one from 1s to %s", period, longestRefresh)
	}
	return fmt.Sprintf("aws_eks_cluster %q region=%q", auth.Parameters.ClusterName, auth.Parameters.Region), nil
}

func refreshPeriod(auth clusterAuth) time.Duration {
	if auth.Parameters.RefreshPeriod == nil {
		return longestRefresh
	}
	return auth.Parameters.RefreshPeriod.Duration
}

func (clusterAuths) Observe(ctx context.Context, connection dialect.Connection, auth clusterAuth) (authObservation, error) {
	if auth.Deleting {
		return authObservation{}, nil
	}
	period := refreshPeriod(auth)
	current, err := connection.Account().(*account).token(ctx, cluster{auth.Parameters.Region, auth.Parameters.ClusterName}, period)
	return authObservation{
		Exists:            true,
		AtProvider:        eks.ClusterAuthObservation{LastRefreshTime: &metav1.Time{Time: current.made}},
		ConnectionDetails: current.details,
		RenewIn:           max(time.Until(current.made.Add(period)), time.Second),
	}, err
}

func (clusterAuths) Create(context.Context, dialect.Connection, clusterAuth) (external.Result, error) {
	return external.Result{}, external.NothingCreated(errNothingInAWS)
}

func (clusterAuths) Update(context.Context, dialect.Connection, clusterAuth, external.Diff) (external.Result, error) {
	return external.Result{}, errNothingInAWS
}

func (clusterAuths) Delete(context.Context, dialect.Connection, clusterAuth) error {
	return errNothingInAWS
}

// token returns one that is younger than the period.
func (a *account) token(ctx context.Context, of cluster, period time.Duration) (token, error) {
	a.renewing.Lock()
	maps.DeleteFunc(a.tokens, func(_ cluster, t token) bool { return time.Since(t.made) >= longestRefresh })
	kept := a.tokens[of]
	a.renewing.Unlock()
	if time.Since(kept.made) < period {
		return kept, nil
	}
	made, err := a.makeToken(ctx, of)
	if err == nil {
		a.renewing.Lock()
		defer a.renewing.Unlock()
		a.tokens[of] = made
	}
	return made, err
}

func (a *account) makeToken(ctx context.Context, of cluster) (token, error) {
	now := time.Now()
	settings, err := a.Settings(ctx, external.Fields{regionField: of.region})
	if err != nil {
		return token{}, err
	}
	arguments := tfschema.Values{"name": of.name, "region": of.region}
	found, err := a.plugin.ReadData(ctx, settings, "aws_eks_cluster", arguments)
	if err != nil {
		return token{}, err
	}
	way := adjust.Cluster{Name: of.name, Server: adjust.Text(found, "endpoint"), CA: adjust.Text(found, "certificate_authority", 0, "data")}
	if way.Server == "" || way.CA == "" {
		return token{}, fmt.Errorf("the cluster has no endpoint or certificate yet: its status is %s", adjust.Text(found, "status"))
	}
	if a.temporary {
		// A token ends with the session that signed it, and a plugin keeps its session to the last minute.
		// Settings that change twice in a session give a plugin whose own has long enough to run.
		settings.Env = maps.Clone(settings.Env)
		settings.Env["MONOPLANE_SIGNS_SINCE"] = now.Truncate(signerLifetime).UTC().Format(time.RFC3339)
	}
	signed, err := a.plugin.ReadData(ctx, settings, "aws_eks_cluster_auth", arguments)
	if err != nil {
		return token{}, err
	}
	way.Token = adjust.Text(signed, "token")
	kubeconfig, err := way.Kubeconfig()
	ca, _ := base64.StdEncoding.DecodeString(way.CA) // Kubeconfig has checked it.
	return token{made: now, details: map[string][]byte{"kubeconfig": []byte(kubeconfig), "endpoint": []byte(way.Server), "clusterCA": ca}}, err
}
