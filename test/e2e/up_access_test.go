package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"
)

// An issuer is an OpenID Connect provider on loopback.
type issuer struct {
	*httptest.Server
	key    *ecdsa.PrivateKey
	caFile string
}

func newIssuer(t *testing.T) *issuer {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	noError(t, err)
	i := &issuer{key: key, caFile: filepath.Join(t.TempDir(), "ca.crt")}
	i.Server = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.URL.Path == "/keys" {
			_ = json.NewEncoder(w).Encode(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: &key.PublicKey, Use: "sig"}}}) // The sign-in would fail.
			return
		}
		fmt.Fprintf(w, `{"issuer": "https://%[1]s", "jwks_uri": "https://%[1]s/keys"}`, r.Host)
	}))
	t.Cleanup(i.Close)
	noError(t, os.WriteFile(i.caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: i.Certificate().Raw}), 0o600))
	return i
}

// token is alice's, with some claims changed.
func (i *issuer) token(t *testing.T, changed map[string]any) string {
	t.Helper()
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: i.key}, nil)
	noError(t, err)
	claims := map[string]any{
		"iss": i.URL, "aud": "monoplane", "sub": "17", "exp": time.Now().Add(time.Hour).Unix(),
		"email": "alice@example.org", "groups": []string{"team-a", "system:masters"},
	}
	maps.Copy(claims, changed)
	token, err := jwt.Signed(signer).Claims(claims).Serialize()
	noError(t, err)
	return token
}

// waitAudit returns the log once it has an entry with all the parts in USER VERB URI CODE.
func waitAudit(t *testing.T, path string, parts ...string) (log string) {
	t.Helper()
	eventually(t, func() error {
		text, err := os.ReadFile(path)
		noError(t, err)
		log = string(text)
		for line := range strings.Lines(log) {
			var entry auditv1.Event
			if json.Unmarshal([]byte(line), &entry) == nil && entry.ResponseStatus != nil &&
				holdsAll(fmt.Sprint(entry.User.Username, " ", entry.Verb, " ", entry.RequestURI, " ", entry.ResponseStatus.Code), parts) == nil {
				return nil
			}
		}
		return fmt.Errorf("no entry has %q:\n%s", parts, log)
	})
	return log
}

// TestUpSignsInByOIDCAndKeepsAnAuditLog runs docs/sign-in.md, whose first command starts the plane.
func TestUpSignsInByOIDCAndKeepsAnAuditLog(t *testing.T) {
	t.Parallel()
	idp, work := newIssuer(t), t.TempDir()
	logPath := filepath.Join(work, "audit.log")
	blocks := codeBlocks(t, "docs/sign-in.md")
	blocks[0].text = strings.NewReplacer("https://login.example.org", idp.URL, "audit.log", logPath).Replace(blocks[0].text)
	p := startPlane(t, append(blocks[0].argsOfUp(t), "--oidc-ca-file", idp.caFile)...)
	p.waitCondition(t, objectRef("quickstart.example.org/v1alpha1", "Website", "default", "hello"), "Ready", "True")

	var output string
	for _, block := range blocks[1:] {
		if block.language == "sh" {
			output += shell(t, append(isolatedEnv(p.home), "KUBECONFIG="+p.kubeconfig, "ID_TOKEN="+idp.token(t, nil)), "cd "+work+"\n"+block.script())
		}
	}
	wantText(t, output, "oidc:alice@example.org", "oidc:team-a", `"name":"hello"`)

	with := func(token string, args ...string) error {
		_, err := p.tryKubectl(t, "", append([]string{"--kubeconfig", filepath.Join(work, "team.kubeconfig"), "--token", token}, args...)...)
		return err
	}
	wantError(t, with(idp.token(t, nil), "get", "secrets", "-n", "monoplane-system"), "Forbidden")
	// An issuer's system:masters is a group like any other, as one of a list or alone.
	for _, groups := range []any{[]string{"system:masters"}, "system:masters"} {
		token := idp.token(t, map[string]any{"groups": groups})
		known, err := p.tryKubectl(t, "", "--kubeconfig", filepath.Join(work, "team.kubeconfig"), "--token", token, "auth", "whoami", "-o", "jsonpath={.status.userInfo.groups}")
		noError(t, err)
		wantText(t, known, `["oidc:system:masters","system:authenticated"]`)
		wantError(t, with(token, "create", "clusterrolebinding", "mine", "--clusterrole", "cluster-admin", "--group", "oidc:team-a"), "forbidden")
	}
	stranger := newIssuer(t)
	for _, token := range []string{
		idp.token(t, map[string]any{"aud": "another"}), idp.token(t, map[string]any{"exp": 1}),
		idp.token(t, map[string]any{"email_verified": false}), stranger.token(t, map[string]any{"iss": idp.URL}),
	} {
		wantError(t, with(token, "get", "--raw", "/api/v1/namespaces"), "Unauthorized")
	}

	p.kubectl(t, "create", "secret", "generic", "key", "--from-literal=password=hunter2")
	waitAudit(t, logPath, "oidc:alice@example.org patch ", "/websites/hello", " 200")
	waitAudit(t, logPath, "oidc:alice@example.org list ", "/monoplane-system/secrets", " 403")
	waitAudit(t, logPath, " list /api/v1/namespaces 401")
	log := waitAudit(t, logPath, " create ", "/default/secrets", " 201")
	for _, unwanted := range []string{"hunter2", "aHVudGVyMg", `"username":"system:monoplane"`, "/readyz"} {
		if strings.Contains(log, unwanted) {
			t.Errorf("the audit log has %q", unwanted)
		}
	}
	if info, err := os.Stat(logPath); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("others may read the audit log: %v, %v", info, err)
	}

	// The page's policy, other claims, and the same log.
	policy := filepath.Join(work, "policy.yaml")
	noError(t, os.WriteFile(policy, []byte(blocks[len(blocks)-1].text), 0o600))
	p.args = append(p.args, "--audit-policy-file", policy, "--oidc-username-claim", "sub", "--oidc-groups-claim", "teams")
	p.restart(t)
	noError(t, with(idp.token(t, map[string]any{"groups": nil, "teams": []string{"team-a"}}), "--server", p.config.Host, "delete", "website", "hello"))
	waitAudit(t, logPath, "oidc:17 delete ", "/websites/hello")
	wantText(t, waitAudit(t, logPath, "system:monoplane delete ", "/files/"), log)
}

func TestUpRefusesBadFlagsForAccess(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	empty := filepath.Join(home, "empty")
	noError(t, os.WriteFile(empty, nil, 0o600))
	for flags, want := range map[string]string{
		"--oidc-groups-claim teams":                                                        "pass both --oidc-issuer-url and --oidc-client-id",
		"--oidc-client-id a --oidc-issuer-url http://127.0.0.1:1":                          "must be an https URL",
		"--oidc-client-id a --oidc-issuer-url https://127.0.0.1:1 --oidc-ca-file " + empty: "name a file of PEM certificates",
		"--audit-policy-file " + empty:                                                     "no effect without --audit-log-path",
		"--audit-log-path " + empty + " --audit-policy-file " + empty:                      "Policy of audit.k8s.io/v1",
		"--audit-log-path " + filepath.Join(home, "no", "log"):                             "a folder that exists",
		"--audit-log-path -":                                                               "name a file",
	} {
		_, err := runProgram(isolatedEnv(home), "", binary, append([]string{"up", "--port", "0"}, strings.Fields(flags)...)...)
		wantError(t, err, want)
	}
}
