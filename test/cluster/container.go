package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

var variableReference = regexp.MustCompile(`\$\((\w+)\)`)

// launch starts the container. The channel delivers its exit status.
func (p *pod) launch(ctx context.Context) (*os.Process, <-chan int, error) {
	if err := os.MkdirAll(p.dir, 0o700); err != nil {
		return nil, nil, err
	}
	args, err := p.sandbox(ctx)
	if err != nil {
		return nil, nil, err
	}
	log, err := os.OpenFile(filepath.Join(p.dir, "log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, nil, err
	}
	defer log.Close()
	info, infoEnd, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer info.Close()
	sandbox := exec.CommandContext(context.WithoutCancel(ctx), p.bubblewrap, args...)
	sandbox.Stdout, sandbox.Stderr, sandbox.ExtraFiles = log, log, []*os.File{infoEnd}
	if err := errors.Join(sandbox.Start(), infoEnd.Close()); err != nil {
		return nil, nil, err
	}
	exited := make(chan int, 1)
	go func() { _ = sandbox.Wait(); exited <- sandbox.ProcessState.ExitCode() }()
	var child struct {
		PID int `json:"child-pid"`
	}
	if err := json.NewDecoder(info).Decode(&child); err != nil {
		return nil, nil, fmt.Errorf("bubblewrap started nothing: %w", err)
	}
	process, err := os.FindProcess(child.PID)
	return process, exited, err
}

// sandbox returns bubblewrap's arguments.
func (p *pod) sandbox(ctx context.Context) ([]string, error) {
	image, err := p.image(ctx)
	if err != nil {
		return nil, err
	}
	mounts, err := p.mounts(ctx)
	if err != nil {
		return nil, err
	}
	env, err := p.environment(ctx, image.env)
	if err != nil {
		return nil, err
	}
	security := ptr.Deref(p.container.SecurityContext, corev1.SecurityContext{})
	user := cmp.Or(security.RunAsUser, ptr.Deref(p.spec.Spec.SecurityContext, corev1.PodSecurityContext{}).RunAsUser, new(int64(0)))
	args := slices.Concat([]string{
		"--unshare-user", "--unshare-pid", "--unshare-uts", "--as-pid-1", "--die-with-parent", "--clearenv", "--info-fd", "3", "--cap-drop", "ALL",
		"--hostname", p.spec.Name, "--uid", strconv.FormatInt(*user, 10), "--chdir", cmp.Or(p.container.WorkingDir, image.dir, "/"),
	}, image.mounts, []string{"--proc", "/proc", "--dev", "/dev", "--dir", "/tmp"}, p.names, mounts)
	if ptr.Deref(security.ReadOnlyRootFilesystem, false) {
		args = append(args, "--remount-ro", "/")
	}
	for name, value := range env {
		args = append(args, "--setenv", name, value)
	}
	command := slices.Concat(image.entrypoint, image.command)
	if len(p.container.Command) > 0 {
		command = slices.Concat(p.container.Command, p.container.Args)
	} else if len(p.container.Args) > 0 {
		command = slices.Concat(image.entrypoint, p.container.Args)
	}
	args = append(args, "--")
	for _, word := range command {
		args = append(args, expand(word, env))
	}
	return args, nil
}

func expand(text string, env map[string]string) string {
	return variableReference.ReplaceAllStringFunc(text, func(reference string) string {
		return cmp.Or(env[reference[2:len(reference)-1]], reference)
	})
}

func (p *pod) environment(ctx context.Context, fromImage []corev1.EnvVar) (map[string]string, error) {
	env := map[string]string{
		"KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": p.apiPort, "POD_IP": p.listen,
		"HTTPS_PROXY": p.proxy, "HTTP_PROXY": p.proxy, "AWS_EC2_METADATA_DISABLED": "true",
	}
	for _, variable := range slices.Concat(fromImage, p.container.Env) {
		switch from := variable.ValueFrom; {
		case from == nil:
			env[variable.Name] = expand(variable.Value, env)
		case from.FieldRef != nil:
			env[variable.Name] = p.field(from.FieldRef.FieldPath)
		case from.SecretKeyRef != nil:
			data, err := p.secret(ctx, from.SecretKeyRef.Name, nil)
			if err != nil {
				return nil, err
			}
			env[variable.Name] = string(data[from.SecretKeyRef.Key])
		default:
			return nil, fmt.Errorf("the stand-in cannot fill the variable %s", variable.Name)
		}
	}
	return env, nil
}

func (p *pod) field(path string) string {
	fields := map[string]string{
		"metadata.name": p.spec.Name, "metadata.namespace": p.spec.Namespace, "metadata.uid": string(p.spec.UID),
		"spec.serviceAccountName": p.spec.Spec.ServiceAccountName, "spec.nodeName": nodeName, "status.podIP": p.listen,
	}
	for key, value := range p.spec.Labels {
		fields["metadata.labels['"+key+"']"] = value
	}
	return fields[path]
}

// mounts brings the volumes up to date, and returns bubblewrap's arguments for them.
func (p *pod) mounts(ctx context.Context) ([]string, error) {
	var args []string
	for _, mount := range p.container.VolumeMounts {
		volume := p.spec.Spec.Volumes[slices.IndexFunc(p.spec.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })]
		dir := filepath.Join(p.dir, "volumes", volume.Name)
		var files map[string][]byte
		var err error
		switch {
		case volume.HostPath != nil:
			dir = volume.HostPath.Path
		case volume.PersistentVolumeClaim != nil:
			dir = p.ClaimFolder(p.spec.Namespace, volume.PersistentVolumeClaim.ClaimName)
		case volume.Secret != nil:
			files, err = p.secret(ctx, volume.Secret.SecretName, volume.Secret.Items)
		case volume.Projected != nil && volume.Projected.Sources[0].ServiceAccountToken != nil:
			files, err = p.serviceAccount(ctx)
		case volume.EmptyDir == nil:
			err = errors.New("the stand-in does not know its type")
		}
		if err := cmp.Or(err, os.MkdirAll(dir, 0o700), writeFiles(dir, files)); err != nil {
			return nil, fmt.Errorf("volume %s: %w", volume.Name, err)
		}
		args = append(args, map[bool]string{true: "--ro-bind", false: "--bind"}[mount.ReadOnly], filepath.Join(dir, mount.SubPath), mount.MountPath)
	}
	return args, nil
}

// ClaimFolder is where the content of a PersistentVolumeClaim is. The claim need not exist.
func (k *kubelet) ClaimFolder(namespace, name string) string {
	return filepath.Join(k.dir, "claims", namespace, name)
}

func (p *pod) secret(ctx context.Context, name string, items []corev1.KeyToPath) (map[string][]byte, error) {
	secret, err := p.client.CoreV1().Secrets(p.spec.Namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil || len(items) == 0 {
		return secret.Data, err
	}
	files := map[string][]byte{}
	for _, item := range items {
		if files[item.Path] = secret.Data[item.Key]; files[item.Path] == nil {
			return nil, fmt.Errorf("the Secret %s has no key %s", name, item.Key)
		}
	}
	return files, nil
}

// serviceAccount returns the files that Kubernetes gives every Pod, or none if they are in place.
func (p *pod) serviceAccount(ctx context.Context) (map[string][]byte, error) {
	if p.token != nil {
		return nil, nil
	}
	root, err := p.client.CoreV1().ConfigMaps(p.spec.Namespace).Get(ctx, "kube-root-ca.crt", metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	issued, err := p.client.CoreV1().ServiceAccounts(p.spec.Namespace).CreateToken(ctx, p.spec.Spec.ServiceAccountName, &authenticationv1.TokenRequest{
		Spec: authenticationv1.TokenRequestSpec{
			ExpirationSeconds: new(int64(24 * 60 * 60)),
			BoundObjectRef:    &authenticationv1.BoundObjectReference{APIVersion: "v1", Kind: "Pod", Name: p.spec.Name, UID: p.spec.UID},
		},
	}, metav1.CreateOptions{})
	if err != nil {
		return nil, err
	}
	p.token = []byte(issued.Status.Token)
	return map[string][]byte{"token": p.token, "ca.crt": []byte(root.Data["ca.crt"]), "namespace": []byte(p.spec.Namespace)}, nil
}
