package pod

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/monoplane/monoplane/internal/runner/sandbox"
)

// A Volume is a folder of given files, or one that is the program's to fill.
type Volume struct {
	// Files are by their path in the folder.
	Files    map[string]File
	Writable bool
}

// A File is readable by whichever user the program runs as. The folder that Write is given keeps others out.
type File struct {
	Content    []byte
	Executable bool
}

// volumes checks names and paths itself, since no API server has seen the template as a pod's.
func (r *resolver) volumes(ctx context.Context, container corev1.Container) error {
	r.Volumes = map[string]Volume{}
	declared := r.template.Spec.Volumes
	for _, mount := range container.VolumeMounts {
		i := slices.IndexFunc(declared, func(volume corev1.Volume) bool { return volume.Name == mount.Name })
		switch {
		case i < 0:
			return fmt.Errorf("volumeMounts names %q, which is not among the volumes", mount.Name)
		case len(validation.IsDNS1123Label(mount.Name)) > 0:
			return fmt.Errorf("volume %q: use a name of lower-case letters, digits and dashes", mount.Name)
		case !filepath.IsLocal(cmp.Or(mount.SubPath, ".")):
			return fmt.Errorf("volume %s: subPath %q leaves the volume", mount.Name, mount.SubPath)
		}
		volume, supported, err := r.volume(ctx, declared[i].VolumeSource)
		if err != nil {
			return fmt.Errorf("volume %s: %w", mount.Name, err)
		}
		// In a volume that the program writes, a subPath could become a link to anywhere.
		if !supported || mount.SubPathExpr != "" || volume.Writable && mount.SubPath != "" {
			r.Ignored = append(r.Ignored, "volumes["+mount.Name+"]")
			continue
		}
		r.Volumes[mount.Name], r.Mounts = volume, append(r.Mounts, mount)
	}
	return nil
}

func (r *resolver) volume(ctx context.Context, given corev1.VolumeSource) (volume Volume, supported bool, err error) {
	switch secret, configMap := given.Secret, given.ConfigMap; {
	case secret != nil:
		volume.Files, err = r.files(ctx, source{"Secret", secret.SecretName, secret.Optional}, secret.Items, secret.DefaultMode)
	case configMap != nil:
		volume.Files, err = r.files(ctx, source{"ConfigMap", configMap.Name, configMap.Optional}, configMap.Items, configMap.DefaultMode)
	case given.EmptyDir != nil || given == corev1.VolumeSource{}:
		volume.Writable = true
	default:
		return volume, false, nil
	}
	return volume, true, err
}

func (r *resolver) files(ctx context.Context, from source, items []corev1.KeyToPath, mode *int32) (map[string]File, error) {
	data, err := r.read(ctx, from)
	if err != nil {
		return nil, err
	}
	if len(items) == 0 {
		for key := range data {
			items = append(items, corev1.KeyToPath{Key: key, Path: key})
		}
	}
	files := map[string]File{}
	for _, item := range items {
		if !filepath.IsLocal(item.Path) {
			return nil, fmt.Errorf("path %q leaves the volume", item.Path)
		}
		if content, found := data[item.Key]; found {
			files[filepath.Clean(item.Path)] = File{Content: content, Executable: *cmp.Or(item.Mode, mode, new(int32))&0o111 != 0}
		} else if err := from.lacks(item.Key); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// Write brings the volumes in a private folder up to date. A running program sees each file change at once.
func (p *Pod) Write(folder string) error {
	for name, volume := range p.Volumes {
		if err := volume.Write(filepath.Join(folder, name)); err != nil {
			return err
		}
	}
	return nil
}

// Write brings the volume's own folder up to date.
func (v Volume) Write(folder string) error {
	if v.Writable {
		return makeFolder(folder, 0o777)
	}
	if err := makeFolder(folder, 0o755); err != nil {
		return err
	}
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if _, wanted := v.Files[name]; err != nil || wanted || entry.IsDir() {
			return err
		}
		return os.Remove(filepath.Join(folder, name))
	})
	for name, file := range v.Files {
		err = errors.Join(err, file.write(filepath.Join(folder, name)))
	}
	return err
}

// makeFolder pays no heed to the umask.
func makeFolder(name string, mode fs.FileMode) error {
	return errors.Join(os.MkdirAll(name, mode), os.Chmod(name, mode))
}

func (f File) write(name string) error {
	if current, err := os.ReadFile(name); err == nil && bytes.Equal(current, f.Content) {
		return nil
	}
	mode, temporary := fs.FileMode(0o644), filepath.Join(filepath.Dir(name), "..next")
	if f.Executable {
		mode = 0o755
	}
	if err := errors.Join(makeFolder(filepath.Dir(name), 0o755), os.WriteFile(temporary, f.Content, mode), os.Chmod(temporary, mode)); err != nil {
		return err
	}
	return os.Rename(temporary, name)
}

// Spec returns what runs the pod with its volumes in a folder. The caller adds the image, scratch folder and output.
func (p *Pod) Spec(folder string) sandbox.Spec {
	spec := sandbox.Spec{Command: p.Command, Args: p.Args, Env: p.Env, WorkingDir: p.WorkingDir}
	for _, mount := range p.Mounts {
		spec.Mounts = append(spec.Mounts, sandbox.Mount{
			Source: filepath.Join(folder, mount.Name, mount.SubPath), Target: mount.MountPath, Writable: p.Volumes[mount.Name].Writable && !mount.ReadOnly,
		})
	}
	return spec
}
