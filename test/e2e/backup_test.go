package e2e

import (
	"bytes"
	"context"
	"debug/elf"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"filippo.io/age"
	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/monoplane/monoplane/internal/backup/archive"
	"github.com/monoplane/monoplane/test/plugins"
)

// TestAnEstateMovesFromPlaneToPlane hands the same external resources on four times. Each step builds on the last.
func TestAnEstateMovesFromPlaneToPlane(t *testing.T) {
	t.Parallel()
	e, first := startEstate(t)
	owners := first.owners(t)
	wantOwners := func(p *testPlane) {
		t.Helper()
		slices.Sort(owners)
		if difference := cmp.Diff(owners, slices.Sorted(slices.Values(p.owners(t)))); difference != "" || len(owners) < 10 {
			t.Fatalf("of %d owners: %s", len(owners), difference)
		}
	}

	t.Log("From up into a new data directory, encrypted")
	key, keyFile := newAgeKey(t)
	file := first.backUp(t, "--recipient", key.Recipient().String())
	alice := first.as(t, "alice", "team-a")
	second := newPlane(t, e.random...)
	_, err := second.monoplane("restore", file, "--data-dir", second.dataDir)
	wantError(t, err, "is encrypted", "--identity")
	second.says(t, "restore", file, "--data-dir", second.dataDir, "--identity", keyFile)
	second.start(t)
	wantOwners(second)
	// Her certificate and her role have come along.
	why, err := runProgram(isolatedEnv(alice.home), "", binary, "why", "postgresqlinstance/my-db", "-n", "team-a", "--kubeconfig", alice.kubeconfig, "--server", second.config.Host)
	noError(t, err)
	wantText(t, why, "restored from a backup, and is paused", "monoplane resume")
	wantNoForgedUID(t, second)
	first.stop(t)
	wantText(t, second.says(t, "resume"), "Resumed")
	e.wantAdopted(t, second)

	t.Log("From up into a cluster, whose plane has another namespace")
	second.stop(t)
	file = second.backUp(t, "--data-dir", second.dataDir)
	third := installWithRandom(t, startCluster(t), "crossplane-system")
	third.says(t, "restore", file)
	wantOwners(third)
	wantText(t, third.says(t, "why", "vault/main", "-n", "team-a"), "is paused")
	wantNoForgedUID(t, third)
	third.says(t, "resume")
	e.wantAdopted(t, third)

	t.Log("From a cluster into another")
	file = third.backUp(t)
	third.cluster.Stop()
	fourth := installWithRandom(t, startCluster(t), "platform")
	fourth.says(t, "restore", file)
	wantOwners(fourth)
	fourth.says(t, "resume")
	e.wantAdopted(t, fourth)

	t.Log("From a cluster into a running up")
	fourth.apply(t, fourth.namespace(t), "{apiVersion: v1, kind: Secret, metadata: {name: somebody-elses}}")
	file = fourth.backUp(t)
	fourth.cluster.Stop()
	for _, object := range readBackup(t, file).Objects {
		if object.Name == "somebody-elses" || object.Name == "monoplane-authority" || strings.HasPrefix(object.Namespace, "kube-") {
			t.Errorf("the backup has %s", object)
		}
	}
	fifth := startPlane(t, e.random...)
	fifth.says(t, "restore", file)
	wantOwners(fifth)
	fifth.says(t, "resume")
	e.wantAdopted(t, fifth)
	e.wantOwned(t, fifth)
}

func wantNoForgedUID(t *testing.T, p *testPlane) {
	t.Helper()
	p.apply(t, "team-a", `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: vaults}, rules: [{apiGroups: [estate.example.org], resources: [vaults], verbs: [patch]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: vaults}, roleRef: {kind: Role, name: vaults}, subjects: [{kind: User, name: bob}]}`)
	bob := p.as(t, "bob")
	eventually(t, func() error {
		_, err := bob.tryPatch(t, estateVault, "metadata: {annotations: {monoplane.dev/first-uid: Vault/team-a/main/0d9b7a52-6f0e-4c57-9d0b-3f6a1c2e4b11}}")
		return holdsAll(fmt.Sprint(err), []string{"only an administrator"})
	})
}

// installWithRandom puts the provider on the replicas' shared volume, since they can reach no registry.
func installWithRandom(t *testing.T, c *testCluster, namespace string) *testPlane {
	t.Helper()
	random := plugins.Find(t, "random")
	program, err := os.ReadFile(random.Path)
	noError(t, err)
	folder := filepath.Join(c.ClaimFolder(namespace, "shared"), "mirror")
	plugins.Link(t, folder, random)
	links, err := filepath.Glob(filepath.Join(folder, "*", random.Source, "*", "*", "*"))
	noError(t, err)
	for _, link := range links {
		noError(t, os.Remove(link))
		noError(t, os.WriteFile(link, program, 0o755))
	}
	args := []string{"--set=replicas=1", "--set=sharedVolume.claimName=shared", "--set=args={--lease-duration=5m,--plugin-dir=/shared/mirror}"}
	// Unlike HashiCorp's builds, this one needs a loader, which the image lacks.
	executable, err := elf.NewFile(bytes.NewReader(program))
	noError(t, err)
	if section := executable.Section(".interp"); section != nil {
		name, err := section.Data()
		noError(t, err)
		path := strings.TrimRight(string(name), "\x00")
		loader, err := os.ReadFile(path)
		noError(t, err)
		noError(t, os.WriteFile(filepath.Join(folder, filepath.Base(path)), loader, 0o755))
		args = append(args, fmt.Sprintf(`--set-json=extraVolumeMounts=[{"name":"shared","subPath":"mirror","mountPath":%q}]`, filepath.Dir(path)))
	}
	return c.install(t, namespace, args...)
}

func newAgeKey(t *testing.T) (key *age.X25519Identity, file string) {
	t.Helper()
	key, err := age.GenerateX25519Identity()
	noError(t, err)
	return key, filepath.Join(writeTree(t, t.TempDir(), map[string]string{"key": key.String() + "\n"}), "key")
}

func readBackup(t *testing.T, file string, keys ...age.Identity) *archive.Backup {
	t.Helper()
	content, err := os.ReadFile(file)
	noError(t, err)
	backup, err := archive.Read(bytes.NewReader(content), keys...)
	noError(t, err)
	return backup
}

// TestARestoreWithoutStatusOrOwnersAdoptsEverything does as Velero does, into a plane whose controllers run all the while.
func TestARestoreWithoutStatusOrOwnersAdoptsEverything(t *testing.T) {
	t.Parallel()
	e, original := startEstate(t)
	saved := readBackup(t, original.backUp(t)).Objects
	original.stop(t)
	first := []string{"customresourcedefinitions", "namespaces", "serviceaccounts", "secrets", "configmaps"}
	rank := func(object archive.Object) int {
		return (slices.Index(first, object.Resource.Resource) + len(first) + 1) % (len(first) + 1)
	}
	slices.SortStableFunc(saved, func(a, b archive.Object) int { return rank(a) - rank(b) })

	p := startPlane(t, e.random...)
	for _, item := range saved {
		object := &unstructured.Unstructured{}
		noError(t, object.UnmarshalJSON(item.JSON))
		delete(object.Object, "status")
		for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "ownerReferences", "managedFields"} {
			unstructured.RemoveNestedField(object.Object, "metadata", field)
		}
		if _, err := p.resource(t, object).Create(t.Context(), object, metav1.CreateOptions{}); err != nil {
			wantError(t, err, "already exists")
		}
	}
	e.wantAdopted(t, p)
	e.wantOwned(t, p)
}

// household is a plane in the middle of things.
const household = `
{apiVersion: local.m.monoplane.dev/v1alpha1, kind: File, metadata: {name: kept}, spec: {forProvider: {content: one, mode: "0640"}}}
---
{apiVersion: local.m.monoplane.dev/v1alpha1, kind: File, metadata: {name: leaving, labels: {precious: "yes"}}, spec: {forProvider: {content: two}}}
---
{apiVersion: protection.crossplane.io/v1beta1, kind: Usage, metadata: {name: kept},
  spec: {reason: it is needed, of: {apiVersion: local.m.monoplane.dev/v1alpha1, kind: File, resourceRef: {name: kept}}}}
---
{apiVersion: kubernetes.crossplane.io/v1alpha1, kind: ProviderConfig, metadata: {name: own}, spec: {credentials: {source: InjectedIdentity}}}
---
{apiVersion: kubernetes.crossplane.io/v1alpha2, kind: Object, metadata: {name: settings},
  spec: {providerConfigRef: {name: own}, forProvider: {manifest: {apiVersion: v1, kind: ConfigMap, metadata: {namespace: NS}, data: {a: b}}}}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: robot}}
---
{apiVersion: v1, kind: Secret, type: kubernetes.io/service-account-token, metadata: {name: robot, annotations: {kubernetes.io/service-account.name: robot}}}
---
{apiVersion: v1, kind: ResourceQuota, metadata: {name: exceeded}, spec: {hard: {count/files.local.m.monoplane.dev: "1"}}}
`

func TestARestoreCarriesOnWhereThePlaneWas(t *testing.T) {
	t.Parallel()
	r := newApprovalRig(t, startPlane(t))
	objects := r.put(household)
	kept, leaving := objects[0], objects[1]
	for _, object := range []*unstructured.Unstructured{kept, leaving, objects[2], objects[4]} {
		r.waitCondition(t, object, "Ready", "True")
	}
	r.policy("actions: [delete], selector: {matchLabels: {precious: 'yes'}}")
	r.delete(t, leaving)
	asked := r.pending("leaving")
	r.delete(t, r.apply(t, "default", "{apiVersion: v1, kind: ConfigMap, metadata: {name: going, finalizers: [example.org/slow]}}")[0])
	a := newApps(t, r.testPlane, part("a", "", zonePatch))
	xr := a.readyApp(t, "shop", "zone: north")
	// The XR could not be created as it is any more.
	a.put(t, strings.Replace(appXRD, "zone: {type: string}", "zone: {type: string, enum: [south]}", 1), "$KIND", "App", "$PLURAL", "apps")
	wantStrict := func(p *testPlane) {
		eventually(t, func() error {
			_, err := p.tryKubectl(t, a.text("{apiVersion: $GROUP/v1, kind: App, metadata: {name: other}, spec: {zone: north}}"), "create", "--dry-run=server", "-f", "-")
			return holdsAll(fmt.Sprint(err), []string{"Unsupported value"})
		})
	}
	wantStrict(r.testPlane)
	r.settledWrites(t)
	file := r.backUp(t)
	_, err := r.monoplane("restore", file)
	wantError(t, err, "the plane is in use")
	r.stop(t)

	p := startPlane(t)
	noError(t, os.CopyFS(p.localRoot(), os.DirFS(r.localRoot())))
	noError(t, os.Chmod(filepath.Join(p.localRoot(), r.ns, "kept"), 0o640))
	noError(t, os.Chmod(filepath.Join(p.localRoot(), r.ns, "leaving"), 0o644))
	namesake := p.apply(t, "default", "{apiVersion: v1, kind: ConfigMap, metadata: {name: going}}")[0]
	_, err = p.monoplane("restore", file)
	wantError(t, err, "configmaps/default/going was being deleted", "--without")
	p.delete(t, namesake)
	restoreInFits(t, p, file)
	wantText(t, p.says(t, "restore", file), "Restored")
	r.testPlane, a.testPlane = p, p

	t.Log("It is paused, also after a restart")
	p.patch(t, kept, "spec: {forProvider: {content: changed}}")
	p.restart(t)
	p.waitLog(t, "Paused by a restore")
	wantStrict(p)
	p.settledWrites(t)
	if output, status := p.command(t, "", "plan"); status != 1 || !strings.Contains(output, "a restore has paused the plane") {
		t.Errorf("a plan, which can ask no provider, ended with status %d:\n%s", status, output)
	}
	r.wantContent("kept", "one")
	p.patch(t, kept, "spec: {forProvider: {content: one}}")
	if restored := p.get(t, leaving); restored.GetDeletionTimestamp() == nil || restored.GetUID() == leaving.GetUID() {
		t.Fatalf("want it deleted, under a new UID:\n%s", asYAML(restored))
	}
	wantText(t, fieldOf(r.waitPhase(asked, "Withdrawn"), "spec", "changes"), string(p.get(t, leaving).GetUID()))
	wantError(t, p.tryDelete(t, kept, metav1.DeletePropagationBackground), "in-use")
	p.patch(t, kept, "metadata: {annotations: {usage.crossplane.io/deletion-attempt-with-policy: null}}")
	p.waitSecretKey(t, r.ns, "robot", "token")
	wantText(t, p.kubectl(t, "get", "secrets", "-n", "monoplane-system", "-o", `go-template={{range .items}}{{with .data.content}}{{base64decode .}}{{end}}{{end}}`),
		`"uid":"`+string(p.get(t, kept).GetUID()))
	// Its field manager has come along, so a field can be taken out.
	first, _, _ := strings.Cut(household, "---")
	if again := r.put(strings.Replace(first, `, mode: "0640"`, "", 1))[0]; fieldOf(again, "spec", "forProvider", "mode") != "" {
		t.Errorf("the field stays:\n%s", asYAML(again))
	}

	t.Log("It is resumed")
	p.says(t, "resume")
	wantText(t, p.says(t, "resume"), "not paused")
	again := r.pending("leaving", asked)
	p.patch(t, objects[4], "metadata: {annotations: {crossplane.io/reconcile-requested-at: now}}")
	p.waitField(t, objects[4], "now", "status", "lastHandledReconcileAt")
	p.waitCondition(t, objects[4], "Synced", "True")
	a.waitControlledBy(t, a.part(t, "a"), a.reconciled(t, xr))
	p.wantNoExternalChange(t)
	r.wantContent("leaving", "two")
	r.run("approve", again)
	p.waitGone(t, leaving)
	r.wantContent("leaving", "(none)")
	record := r.get(t, approvalRef(asked))
	record.Object["metadata"] = map[string]any{"name": "forged"}
	_, err = p.resource(t, record).Create(t.Context(), record, metav1.CreateOptions{})
	wantError(t, err, "only the control plane makes one")
}

// restoreInFits kills the restore after more writes each time, until it gets to its end.
func restoreInFits(t *testing.T, p *testPlane, file string) {
	t.Helper()
	target, err := url.Parse(p.config.Host)
	noError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport, err = rest.TransportFor(p.config)
	noError(t, err)
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) {}
	for allowed := int64(2); ; allowed += 35 {
		ctx, kill := context.WithTimeout(t.Context(), patience)
		var writes atomic.Int64
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method != http.MethodGet && writes.Add(1) > allowed {
				kill()
				panic(http.ErrAbortHandler)
			}
			proxy.ServeHTTP(w, r)
		}))
		restore := exec.CommandContext(ctx, binary, "restore", file, "--server", server.URL)
		restore.Env = isolatedEnv(p.home)
		output, err := restore.CombinedOutput()
		kill()
		server.Close()
		switch {
		case err == nil && allowed > 100:
			t.Logf("it took %d writes, and said:\n%s", writes.Load(), output)
			return
		case writes.Load() <= allowed:
			t.Fatalf("after %d writes: %v\n%s", writes.Load(), err, output)
		}
		_, err = p.monoplane("resume")
		wantError(t, err, "the restore has not finished")
	}
}

func TestABackupIsOfOneMoment(t *testing.T) {
	t.Parallel()
	p := startPlane(t)
	p.apply(t, "", plainCRD("Pebble"))
	// A backup reads these in the order of their resources' names, and each is counted up before the next.
	counters := p.apply(t, "", "{apiVersion: v1, kind: ConfigMap, metadata: {name: counter}}\n---\n"+plainObject("Pebble", "counter")+
		"---\n{apiVersion: v1, kind: Secret, metadata: {name: counter}}")
	before, goroutines := p.settledWrites(t), p.metrics(t)["go_goroutines"].GetMetric()[0].GetGauge().GetValue()
	p.backUp(t)
	if writes := p.writes(t).since(before); writes.total() > 0 {
		t.Errorf("a backup wrote %v", writes)
	}
	if now := p.metrics(t)["go_goroutines"].GetMetric()[0].GetGauge().GetValue(); now > goroutines+200 {
		t.Errorf("a backup woke the unused kinds: %v goroutines became %v", goroutines, now)
	}

	ctx, stop := context.WithCancel(t.Context())
	counting := make(chan error)
	go func() {
		var err error
		for n := 0; err == nil; n++ {
			counter := counters[n%3]
			_, err = p.resource(t, counter).Patch(ctx, "counter", types.MergePatchType, fmt.Appendf(nil, `{"metadata":{"labels":{"n":"%d"}}}`, n), metav1.PatchOptions{})
		}
		counting <- err
	}()
	defer func() { stop(); wantError(t, <-counting, "context canceled") }()
	p.waitFor(t, counters[2], func(o *unstructured.Unstructured) error { return holdsAll(fmt.Sprint(o.GetLabels()), []string{"n:"}) })
	for range 3 {
		var seen []int
		for _, item := range readBackup(t, p.backUp(t)).Objects {
			if object := (&unstructured.Unstructured{}); item.Name == "counter" {
				noError(t, object.UnmarshalJSON(item.JSON))
				n, err := strconv.Atoi(object.GetLabels()["n"])
				noError(t, err)
				seen = append(seen, n)
			}
		}
		if len(seen) != 3 || slices.Max(seen)-slices.Min(seen) != 2 {
			t.Fatalf("no moment had the counts %v", seen)
		}
	}
}

func TestADamagedBackupIsRefusedBeforeAnythingIsWritten(t *testing.T) {
	t.Parallel()
	whole, err := os.ReadFile(formatFixture("backup", 1))
	noError(t, err)
	flipped := bytes.Clone(whole)
	flipped[len(whole)/2] ^= 1
	p := newPlane(t)
	// With no plane to ask, any request would fail in other words.
	for want, content := range map[string][]byte{"damaged or cut short": flipped, "nothing was written": whole[:len(whole)-1], "is not a backup": []byte("hello")} {
		file := filepath.Join(writeTree(t, t.TempDir(), map[string]string{"file": string(content)}), "file")
		for _, target := range [][]string{{"--data-dir", p.dataDir}, {}, {"--check"}} {
			_, err := p.monoplane(append([]string{"restore", file}, target...)...)
			wantError(t, err, file+" is", want)
		}
	}
	if _, err := os.Stat(p.dataDir); !os.IsNotExist(err) {
		t.Errorf("the data directory was made: %v", err)
	}
}

func TestUpKeepsRotatingSnapshots(t *testing.T) {
	t.Parallel()
	key, keyFile := newAgeKey(t)
	p := startPlane(t, "--snapshots", "2", "--snapshot-interval", "1s", "--snapshot-recipient", key.Recipient().String())
	waitNewest := func(name string) (files []string) {
		eventually(t, func() error {
			files, _ = filepath.Glob(filepath.Join(p.dataDir, "snapshots", "*.backup"))
			if len(files) == 0 || len(files) > 2 || !slices.ContainsFunc(readBackup(t, files[len(files)-1], key).Objects, func(o archive.Object) bool { return o.Name == name }) {
				return fmt.Errorf("the snapshots are %q", files)
			}
			return nil
		})
		return files
	}
	for _, name := range []string{"first", "second", "third"} {
		p.apply(t, "", "{apiVersion: v1, kind: ConfigMap, metadata: {name: "+name+"}}")
		waitNewest(name)
	}
	p.settledWrites(t)
	files := waitNewest("third")
	taken, err := os.Stat(files[1])
	noError(t, err)
	eventually(t, func() error {
		if info, err := os.Stat(files[1]); err != nil || !info.ModTime().After(taken.ModTime()) {
			return fmt.Errorf("the newest has not been found current: %w", err)
		}
		return nil
	})
	if now := waitNewest("third"); !slices.Equal(now, files) {
		t.Errorf("with no change, %q became %q", files, now)
	}

	p.stop(t)
	p = newPlane(t)
	_, err = p.monoplane("restore", files[1], "--data-dir", p.dataDir)
	wantError(t, err, "is encrypted")
	p.says(t, "restore", files[1], "--data-dir", p.dataDir, "--identity", keyFile)
	p.start(t)
	p.get(t, objectRef("v1", "ConfigMap", "default", "third"))
}

func TestBackupPage(t *testing.T) {
	t.Parallel()
	p := startPlane(t, "-f", "examples/quickstart")
	p.waitCondition(t, fixtureClaim, "Ready", "True")
	env, page := isolatedEnv(p.home), repositoryFile(t, "docs", "backup.md")
	for _, block := range codeBlocks(t, "docs/backup.md") {
		switch {
		case block.language != "sh":
		case strings.HasPrefix(block.text, "monoplane up "):
			p.stop(t)
			p.dataDir = filepath.Join(p.home, block.argsOfUp(t)[1])
			p.start(t)
		default:
			shell(t, env, "cd\n"+block.script())
		}
	}
	p.reconcileAll(t)
	p.wantNoExternalChange(t)
	for _, command := range []string{"backup", "restore"} {
		for word := range strings.FieldsSeq(p.says(t, command, "--help")) {
			if strings.HasPrefix(word, "--") && !slices.Contains([]string{"--help", "--cluster", "--server"}, word) {
				wantText(t, page, word)
			}
		}
	}
}
