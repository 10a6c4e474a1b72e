package e2e

import (
	"fmt"
	"net"
	"os/exec"
	"strings"
	"testing"
)

const configured = `containers:
    [{name: package-runtime, args: [first, "$(PLAIN)"], resources: {limits: {cpu: 1}},
      env: [{name: PLAIN, value: "in $(MAP_colour)"}, {name: TOKEN, valueFrom: {secretKeyRef: {name: probe, key: token}}}],
      envFrom: [{prefix: MAP_, configMapRef: {name: probe}}],
      volumeMounts: [{name: secret, mountPath: /secret}, {name: map, mountPath: /etc/colour, subPath: colour}, {name: host, mountPath: /host}]},
     {name: sidecar}],
    nodeSelector: {disk: fast},
    volumes: [{name: secret, secret: {secretName: probe}}, {name: map, configMap: {name: probe}}, {name: host, hostPath: {path: /nowhere}}]`

// probing prints what it was given, and fails until the Secret says otherwise.
const probing = `echo "args=$* token=$TOKEN file=$(</secret/token) colour=$(</etc/colour) inherited=$PLANE_SECRET."
[[ $TOKEN == mended ]] && exec /program
exit 7`

func (p programs) testRuntimeConfig(t *testing.T) {
	installed := p.apply(t, "", functionManifest("probe", "", fmt.Sprintf("package: %q, runtimeConfigRef: {name: probe}",
		p.registry.PushWithRuntime(t, "acme/probe:v1.0.0", functionStream, scriptImage(t, probing, true)))))[0]
	revision := p.revision(t, installed)
	p.waitCondition(t, revision, "RuntimeHealthy", "False", "DeploymentRuntimeConfig probe does not exist")
	p.apply(t, "", runtimeConfig("probe", configured))
	p.waitCondition(t, revision, "RuntimeHealthy", "False", "ConfigMap monoplane-system/probe does not exist")

	secret := p.apply(t, "monoplane-system", "{apiVersion: v1, kind: Secret, metadata: {name: probe}, stringData: {token: hunter2}}")[0]
	p.apply(t, "monoplane-system", "{apiVersion: v1, kind: ConfigMap, metadata: {name: probe}, data: {colour: blue}}")
	p.waitCondition(t, installed, "Healthy", "False", "exit status 7", "args=first in blue token=(hidden) file=(hidden) colour=blue inherited=.")
	eventually(t, func() error {
		if text := p.awaitLog(t, "probe"); strings.Count(text, "token=hunter2 file=hunter2") < 2 {
			return fmt.Errorf("it has not been restarted:\n%s", text)
		}
		return nil
	})

	p.patch(t, secret, "{stringData: {token: mended}}")
	p.waitCondition(t, revision, "RuntimeHealthy", "True", "Runs as a process",
		"no effect here: containers[package-runtime].resources, containers[sidecar], nodeSelector, volumes[host]")
	p.patch(t, objectRef("pkg.crossplane.io/v1beta1", "DeploymentRuntimeConfig", "", "probe"), "{spec: {deploymentTemplate: {spec: {replicas: 0}}}}")
	p.waitCondition(t, revision, "RuntimeHealthy", "False", "no replicas")
}

func (p programs) testLogs(t *testing.T) {
	_, err := p.monoplane("logs", "function/provider-notes")
	wantError(t, err, "function/provider-notes has no log")
	last, err := p.monoplane("logs", "function/probe", "--tail=1")
	noError(t, err)
	if !strings.Contains(last, "token=mended") || strings.Count(last, "\n") != 1 {
		t.Errorf("the last line is %q", last)
	}

	ada := p.as(t, "ada")
	_, err = p.monoplane("logs", "probe", "--kubeconfig", ada.kubeconfig)
	wantError(t, err, "forbidden")
	p.kubectl(t, "create", "clusterrolebinding", "ada-logs", "--user=ada", "--clusterrole=probe-logs")
	p.apply(t, "", `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: probe-logs},
  rules: [{apiGroups: [logs.monoplane.dev], resources: [functionlogs], resourceNames: [probe], verbs: [get, watch]}]}`)
	eventually(t, func() error { _, err := p.monoplane("logs", "probe", "--kubeconfig", ada.kubeconfig); return err })
	_, err = p.monoplane("logs", "provider-notes", "--follow", "--kubeconfig", ada.kubeconfig)
	wantError(t, err, "forbidden")

	var followed logBuffer
	follow := exec.CommandContext(t.Context(), binary, "logs", "probe", "--follow", "--kubeconfig", ada.kubeconfig)
	follow.Env, follow.Stdout, follow.Stderr = isolatedEnv(p.home), &followed, &followed
	noError(t, follow.Start())
	t.Cleanup(func() { _ = follow.Wait() })
	eventually(t, func() error { return holdsAll(followed.String(), []string{"token=mended"}) })
	p.patch(t, objectRef("v1", "ConfigMap", "monoplane-system", "probe"), "{data: {colour: green}}")
	p.patch(t, objectRef("pkg.crossplane.io/v1beta1", "DeploymentRuntimeConfig", "", "probe"), "{spec: {deploymentTemplate: {spec: {replicas: 1}}}}")
	eventually(t, func() error { return holdsAll(followed.String(), []string{"colour=green"}) })
}

// testRestarts has no registry to fall back on.
func (p programs) testRestarts(t *testing.T, api reports, notes runningNotes) {
	p.registry.Stop()
	p.restart(t)
	p.awaitLog(t, "provider-notes", notes.revision.GetName()+" has finished")
	_, report := api.make(t, "Report", "second", "")
	p.waitField(t, report, "ada", "data", "user")

	function := p.revision(t, objectRef("pkg.crossplane.io/v1", "Function", "", api.ns))
	endpoint := fieldOf(p.waitCondition(t, function, "RuntimeHealthy", "True"), "status", "endpoint")
	dial := func() error {
		connection, err := (&net.Dialer{}).DialContext(t.Context(), "tcp", endpoint)
		if err == nil {
			noError(t, connection.Close())
		}
		return err
	}
	noError(t, dial())
	p.kill()
	eventually(t, func() error { return holdsAll(fmt.Sprint(dial()), []string{"connection refused"}) })

	p.start(t)
	p.patch(t, notes.note, "{spec: {forProvider: {text: drunk}}}")
	notes.board.await(t, "map[/milk:drunk] after 1 created")
}
