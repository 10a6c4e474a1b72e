package kubeconfig

import (
	"bytes"
	"os"
	"testing"
	"time"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/monoplane/monoplane/internal/datadir"
	"github.com/monoplane/monoplane/internal/pki"
)

func TestRenewAdminKeepsTheOwnersSettings(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir, now := datadir.Dir(t.TempDir()), time.Now()
	unlock, err := dir.Lock(t.Context())
	check(err)
	defer func() { check(unlock()) }()
	authority, err := pki.Create(dir.PKI(), now)
	check(err)

	check(os.WriteFile(dir.Kubeconfig(), []byte("{damaged"), 0o600))
	check(RenewAdmin(dir, authority, Addresses{Local: "https://localhost:1", Shared: "https://a.invalid:1"}, now))
	before, err := clientcmd.LoadFromFile(dir.Kubeconfig())
	check(err)
	before.Contexts[name].Namespace = "team-a"
	check(clientcmd.WriteToFile(*before, dir.Kubeconfig()))

	check(RenewAdmin(dir, authority, Addresses{Local: "https://localhost:2", Shared: "https://a.invalid:2"}, now))
	after, err := clientcmd.LoadFromFile(dir.Kubeconfig())
	check(err)
	if after.Contexts[name].Namespace != "team-a" || after.Clusters[name].Server != "https://localhost:2" {
		t.Errorf("got namespace %q at %s", after.Contexts[name].Namespace, after.Clusters[name].Server)
	}
	if !bytes.Equal(before.AuthInfos[admin].ClientKeyData, after.AuthInfos[admin].ClientKeyData) {
		t.Error("credentials that were not due were replaced")
	}

	text, err := Issue(dir, Teammate{User: "alice", ValidFor: time.Hour}, now)
	check(err)
	issued, err := clientcmd.Load(text)
	check(err)
	if issued.Clusters[name].Server != "https://a.invalid:2" || len(issued.AuthInfos) != 1 || issued.AuthInfos["alice"] == nil {
		t.Errorf("a teammate got %d users at %s", len(issued.AuthInfos), issued.Clusters[name].Server)
	}
}
