package workspace

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	workspaceapi "github.com/monoplane/monoplane/api/workspace"
	"github.com/monoplane/monoplane/internal/external"
)

const (
	folderMode     = 0o700
	fileMode       = 0o600
	gitCredentials = ".git-credentials"
)

// A folder is a Workspace's place on disk, locked for one call.
type folder struct {
	*connection
	parameters
	name   string
	memory memory

	dir string
	// temporary is set for a preview, which must neither lock nor fill the real folder.
	temporary bool
	// root is where the program runs.
	root    string
	lock    *os.File
	program string
	env     []string
	secrets map[string]external.Secret
	// variables are the arguments that give the module its variables.
	variables []string
}

// open makes the folder ready for the program to plan or apply. With fetch, it looks for a newer Remote module.
func (c *connection) open(ctx context.Context, r request, fetch bool) (*folder, error) {
	f := &folder{connection: c, parameters: r.Parameters, name: r.ExternalName, secrets: map[string]external.Secret{}}
	// Destroying takes credentials that still work, and perhaps a module that has been mended.
	if latest := (parameters{}); r.Latest != nil && r.Latest.Decode(&latest) == nil && latest.check() == nil {
		f.parameters = latest
	}
	f.dir = c.folderOf(c.group, r.Namespace, r.Name, r.ExternalName)
	var err error
	if f.memory, err = external.Recall[memory](r.Private); err != nil {
		return nil, err
	}
	if f.program, err = c.findProgram(); err != nil {
		return nil, err
	}
	if f.temporary = external.IsPreview(ctx); f.temporary {
		f.dir += "-preview-" + rand.Text()
	}
	if err := f.takeLock(); err != nil {
		return nil, err
	}
	maps.Copy(f.secrets, r.Secrets)
	if err := f.fill(ctx, fetch); err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func (h *host) folderOf(group, namespace, name, externalName string) string {
	return filepath.Join(h.dir, fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", []string{group, namespace, name, externalName}))))
}

func (c *connection) findProgram() (string, error) {
	for _, name := range c.programs {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is not on the control plane's PATH: install it there", strings.Join(c.programs, " or "))
}

func (f *folder) path(parts ...string) string { return filepath.Join(f.dir, filepath.Join(parts...)) }

func (f *folder) takeLock() (err error) {
	if err := os.MkdirAll(f.dir, folderMode); err != nil {
		return err
	}
	if f.lock, err = os.OpenFile(f.path("lock"), os.O_CREATE|os.O_RDWR, fileMode); err != nil {
		return err
	}
	if err := syscall.Flock(int(f.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return errors.Join(fmt.Errorf("waiting for a run that began before the control plane's last start to end: %w", err), f.lock.Close())
	}
	return nil
}

// close unlocks in so many words, since something that a provisioner left running may still have the file open.
func (f *folder) close() {
	_ = syscall.Flock(int(f.lock.Fd()), syscall.LOCK_UN)
	_ = f.lock.Close()
	if f.temporary {
		_ = os.RemoveAll(f.dir) // The preview has its answer either way.
	}
}

func (f *folder) fill(ctx context.Context, fetch bool) error {
	credentials, err := f.credentials()
	if err != nil {
		return err
	}
	if err := cmp.Or(f.setEnvironment(ctx, credentials), f.setVariables()); err != nil {
		return err
	}
	module, err := f.module(ctx, fetch)
	if err != nil {
		return err
	}
	if f.spec.Configuration != "" {
		credentials["crossplane-provider-config.tf"] = []byte(f.spec.Configuration)
	}
	for name, content := range credentials {
		module.files[filepath.Join(module.root, name)] = file{content: content}
	}
	f.root = f.path("module", module.root)
	if err := f.install(ctx, module); err != nil {
		return err
	}
	return f.restoreState()
}

func (f *folder) setEnvironment(ctx context.Context, credentials map[string][]byte) (err error) {
	if f.config.Tenant {
		f.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + f.dir}
	} else if f.env, err = hostEnvironment(ctx, f.config.Account); err != nil {
		return err
	}
	f.env = slices.Concat(slices.DeleteFunc(f.env, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return ownVariables.MatchString(name) || name == "TF_PLUGIN_CACHE_DIR"
	}), []string{"TF_IN_AUTOMATION=1", "TF_INPUT=0", "CHECKPOINT_DISABLE=1", "GIT_TERMINAL_PROMPT=0"}, f.Environment)
	for name, content := range credentials {
		f.secrets["credentials "+name] = external.Secret{Value: string(content)}
	}
	if content, found := credentials[gitCredentials]; found {
		f.env = append(f.env, "MONOPLANE_GIT_CREDENTIALS="+f.path(gitCredentials),
			"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=credential.helper", `GIT_CONFIG_VALUE_0=store --file="$MONOPLANE_GIT_CREDENTIALS"`)
		if err := os.WriteFile(f.path(gitCredentials), content, fileMode); err != nil {
			return err
		}
	}
	if !f.usesCache() {
		return nil
	}
	cache := filepath.Join(f.host.dir, "plugins")
	f.env = append(f.env, "TF_PLUGIN_CACHE_DIR="+cache)
	return os.MkdirAll(cache, folderMode)
}

func (f *folder) usesCache() bool { return f.spec.PluginCache == nil || *f.spec.PluginCache }

func (f *folder) setVariables() error {
	for _, variable := range f.Vars {
		f.variables = append(f.variables, "-var="+variable.Key+"="+variable.Value)
	}
	err := cmp.Or(os.RemoveAll(f.path("variables")), os.Mkdir(f.path("variables"), folderMode))
	add := func(name, format string, content []byte) {
		path := f.path("variables", name+".tfvars"+extension(format))
		f.variables, err = append(f.variables, "-var-file="+path), cmp.Or(err, os.WriteFile(path, content, fileMode))
	}
	for i, text := range f.VarTexts {
		add(fmt.Sprint("varFiles-", i), f.VarFiles[i].Format, []byte(text))
	}
	if f.VarMap != nil {
		add("varmap", workspaceapi.FormatJSON, f.VarMap.Raw)
	}
	return err
}

func extension(format string) string {
	if format == workspaceapi.FormatJSON {
		return ".json"
	}
	return ""
}
