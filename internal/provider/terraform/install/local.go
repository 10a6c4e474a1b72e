package install

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A localBuild is a folder or a zip archive in a plugin directory.
type localBuild struct {
	version, platform, path string
	packed                  bool
}

// localBuilds are those of one provider, the preferred one first.
type localBuilds []localBuild

// findLocal looks under every host for a source that names none, since Terraform and OpenTofu file the same
// provider under different ones.
func findLocal(dirs []string, source Source) (localBuilds, error) {
	var builds localBuilds
	for _, dir := range dirs {
		dir, err := filepath.Abs(dir)
		if err != nil {
			return nil, err
		}
		hosts := children(dir, source.host())
		if source.Host == "" {
			hosts = append(hosts, children(dir, "")...)
		}
		for _, host := range hosts {
			for _, namespace := range children(host, source.Namespace) {
				for _, provider := range children(namespace, source.Type) {
					builds = append(builds, buildsIn(provider, source)...)
				}
			}
		}
	}
	return builds, nil
}

func buildsIn(folder string, source Source) localBuilds {
	var builds localBuilds
	for _, path := range children(folder, "") {
		name := filepath.Base(path)
		if stem, packed := strings.CutSuffix(name, ".zip"); packed {
			if parts := strings.SplitN(stem, "_", 3); len(parts) == 3 && strings.EqualFold(parts[0], programPrefix+source.Type) {
				builds = append(builds, localBuild{version: parts[1], platform: parts[2], path: path, packed: true})
			}
			continue
		}
		for _, platform := range children(path, "") {
			builds = append(builds, localBuild{version: name, platform: filepath.Base(platform), path: platform})
		}
	}
	return builds
}

// children returns the paths in a folder that have the name in any case, or all of them. A file has none.
func children(folder, name string) []string {
	entries, _ := os.ReadDir(folder)
	var paths []string
	for _, entry := range entries {
		if name == "" && !strings.HasPrefix(entry.Name(), ".") || strings.EqualFold(entry.Name(), name) {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

func (localBuilds) String() string { return "--plugin-dir" }

func (l localBuilds) releases(context.Context) (releases, error) {
	all := releases{}
	for _, build := range l {
		all[build.version] = append(all[build.version], build.platform)
	}
	return all, nil
}

func (l localBuilds) fetch(ctx context.Context, version, scratch string) (string, error) {
	build := l[slices.IndexFunc(l, func(b localBuild) bool { return b.version == version && b.platform == Platform })]
	if build.packed {
		return unpack(ctx, build.path, scratch)
	}
	return build.path, nil
}
