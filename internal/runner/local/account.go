package local

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/monoplane/monoplane/internal/runner/pod"
	"github.com/monoplane/monoplane/internal/runner/sandbox"
)

const (
	accountFolder = "/var/run/secrets/kubernetes.io/serviceaccount"
	tokenLifetime = time.Hour
)

// A token is a service account's.
type token struct {
	text string
	// renewal is by the wall clock, which also runs while a laptop sleeps.
	renewal time.Time
}

// connect gives a program what client-go looks for inside a cluster.
func (r *run) connect(spec *sandbox.Spec, task *task) error {
	api := r.runner.api
	// Elsewhere, containers run in a virtual machine whose gateway leads to this one's loopback.
	if r.launcher.Host() != "" && api.LoopbackOnly && runtime.GOOS == "linux" && !task.Function {
		return errors.New("a provider in a container cannot reach an API server on loopback; allow user namespaces, or pass --bind 0.0.0.0 to 'monoplane up'")
	}
	spec.Env = slices.Concat([]string{"KUBERNETES_SERVICE_HOST=" + cmp.Or(r.launcher.Host(), api.Host), "KUBERNETES_SERVICE_PORT=" + api.Port}, spec.Env)
	if task.wantsToken() {
		spec.Mounts = append(spec.Mounts, sandbox.Mount{Source: r.account(), Target: accountFolder})
	}
	return nil
}

func (r *run) account() string { return filepath.Join(r.folder, "account") }

// renewToken replaces the token after a third of its life. Clients read its file again every minute.
func (r *run) renewToken(task *task) error {
	now := time.Now().Round(0)
	if !task.wantsToken() || now.Before(r.token.renewal) {
		return nil
	}
	api, namespace, name := r.runner.api, task.Deployment.Namespace, task.Deployment.Spec.Template.Spec.ServiceAccountName
	authority, err := os.ReadFile(api.AuthorityFile)
	if err != nil {
		return err
	}
	issued, err := api.Accounts.ServiceAccounts(namespace).CreateToken(r.ctx, name, &authenticationv1.TokenRequest{
		Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(tokenLifetime.Seconds()))},
	}, metav1.CreateOptions{})
	if err != nil {
		return fmt.Errorf("cannot get a token for ServiceAccount %s/%s: %w", namespace, name, err)
	}
	err = pod.Volume{Files: map[string]pod.File{
		"token": {Content: []byte(issued.Status.Token)}, "ca.crt": {Content: authority}, "namespace": {Content: []byte(namespace)},
	}}.Write(r.account())
	if err == nil {
		r.token = token{text: issued.Status.Token, renewal: now.Add(issued.Status.ExpirationTimestamp.Sub(now) / 3)}
	}
	return err
}
