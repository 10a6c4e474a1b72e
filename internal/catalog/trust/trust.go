// Package trust keeps the certificates by which the plane, its functions and its packaged providers know each other.
//
// They are Secrets in the plane's namespace, signed by an authority that signs nothing else. The controller of
// Functions calls Issue, and that of packages' programs IssueTo; whoever calls a function gets what it needs from Target.
package trust

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/monoplane/monoplane/internal/function/remote"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/pki"
)

const (
	authoritySecret = "function-authority"
	clientSecret    = "function-client"
	authorityKey    = "ca.crt"
	// crossplaneAuthority is the Secret from which a plane that takes over copies its authority.
	crossplaneAuthority = "crossplane-root-ca"
	// labelCertificate marks the Secrets that are this package's to overwrite. Unlike an owner, it survives a restore.
	labelCertificate = "monoplane.dev/certificate"
)

// A Store is the certificates in one namespace.
type Store struct {
	Namespace string

	// issuing keeps two Functions from each making an authority.
	issuing sync.Mutex
}

// ServerSecret names the Secret whose files a function serves.
func ServerSecret(function string) string { return shortName(function) + "-tls-server" }

// ClientSecret names the Secret that a provider calls others with.
func ClientSecret(provider string) string { return shortName(provider) + "-tls-client" }

// serverName is of one Function alone, so that no other can answer for it.
func (s *Store) serverName(function string) string { return shortName(function) + "." + s.Namespace }

func shortName(function string) string {
	if len(function) <= validation.DNS1123LabelMaxLength {
		return function
	}
	digest := sha256.Sum256([]byte(function))
	return fmt.Sprintf("function-%x", digest[:16])
}

// Target returns the way to call a Function at an address.
func (s *Store) Target(ctx context.Context, client *kube.Client, function, address string) (remote.Target, error) {
	secret, err := client.Get(ctx, kube.SecretRef(s.Namespace, clientSecret))
	if err == nil && secret == nil {
		err = fmt.Errorf("the plane has not issued its certificates yet; if this lasts, see the conditions of Function %s", function)
	}
	data := kube.SecretData(secret)
	return remote.Target{
		Address: address, ServerName: s.serverName(function),
		Authority: string(data[authorityKey]), Certificate: string(data[corev1.TLSCertKey]), Key: string(data[corev1.TLSPrivateKeyKey]),
	}, err
}

// Issue makes or renews whatever calls to a Function need, and reports whether the function has new files to load.
func (s *Store) Issue(ctx context.Context, client *kube.Client, function *unstructured.Unstructured, now time.Time) (replaced bool, err error) {
	s.issuing.Lock()
	defer s.issuing.Unlock()
	authority, err := s.authority(ctx, client, now)
	if err != nil {
		return false, err
	}
	name := s.serverName(function.GetName())
	return s.keep(ctx, client, ServerSecret(function.GetName()), function, serving(authority, now, name))
}

// A Program is that of a package's active revision.
type Program struct {
	Package string
	// Owner is to control the Secrets, and may be nil.
	Owner *unstructured.Unstructured
	// Calls says that it needs a ClientSecret too, as a provider does.
	Calls bool
}

// IssueTo makes or renews a program's certificates, and returns a digest of the one that it serves.
func (s *Store) IssueTo(ctx context.Context, client *kube.Client, program Program, now time.Time) (digest string, err error) {
	s.issuing.Lock()
	defer s.issuing.Unlock()
	authority, err := s.authority(ctx, client, now)
	if err != nil {
		return "", err
	}
	name := s.serverName(program.Package)
	renew := serving(authority, now, name, name+".svc")
	_, err = s.keep(ctx, client, ServerSecret(program.Package), program.Owner, func(stored pki.Pair) (pki.Pair, []byte, error) {
		kept, root, err := renew(stored)
		digest = fmt.Sprintf("%.8x", sha256.Sum256(kept.Certificate))
		return kept, root, err
	})
	if err == nil && program.Calls {
		_, err = s.keep(ctx, client, ClientSecret(program.Package), program.Owner, calling(authority, now, program.Package))
	}
	return digest, err
}

// authority also keeps the certificate that the plane calls with.
func (s *Store) authority(ctx context.Context, client *kube.Client, now time.Time) (authority *pki.Authority, err error) {
	_, err = s.keep(ctx, client, authoritySecret, nil, func(stored pki.Pair) (kept pki.Pair, root []byte, err error) {
		if len(stored.Certificate)+len(stored.Key) == 0 {
			// The programs that Crossplane started trust only its authority.
			inherited, err := client.GetLive(ctx, kube.SecretRef(s.Namespace, crossplaneAuthority))
			if err != nil {
				return kept, nil, err
			}
			stored = pairOf(inherited)
		}
		if authority, kept, err = pki.Keep("Monoplane functions", stored, now); err != nil {
			return kept, nil, fmt.Errorf("%w; restore it, or delete it to have all certificates issued again", err)
		}
		return kept, kept.Certificate, nil
	})
	if err == nil {
		_, err = s.keep(ctx, client, clientSecret, nil, calling(authority, now, "monoplane"))
	}
	return authority, err
}

func serving(authority *pki.Authority, now time.Time, names ...string) renewal {
	return func(pair pki.Pair) (_ pki.Pair, root []byte, err error) {
		if !authority.Current(pair, now, names...) {
			pair, err = authority.Server(names[0], now, names[1:]...)
		}
		return pair, authority.Certificate(), err
	}
}

func calling(authority *pki.Authority, now time.Time, user string) renewal {
	return func(pair pki.Pair) (_ pki.Pair, root []byte, err error) {
		if !authority.Current(pair, now) {
			pair, err = authority.Client(user, nil, now, now.Add(pki.Lifetime))
		}
		return pair, authority.Certificate(), err
	}
}

func pairOf(secret *unstructured.Unstructured) pki.Pair {
	data := kube.SecretData(secret)
	return pki.Pair{Certificate: data[corev1.TLSCertKey], Key: data[corev1.TLSPrivateKeyKey]}
}

// mayOverwrite allows the plane's own Secrets, and those that Crossplane made for the same package.
func mayOverwrite(secret, owner *unstructured.Unstructured) error {
	holder := ""
	for _, reference := range secret.GetOwnerReferences() {
		if strings.HasPrefix(reference.APIVersion, "pkg.crossplane.io/") {
			holder = strings.TrimSuffix(reference.Kind, "Revision")
		}
	}
	switch {
	case holder == "" && secret.GetLabels()[labelCertificate] == "":
		return fmt.Errorf("%s is not one that the plane issued; delete it to have one issued", kube.RefOf(secret))
	case holder != "" && owner != nil && holder != strings.TrimSuffix(owner.GetKind(), "Revision"):
		return fmt.Errorf("%s belongs to a %s of the same name; install one of the two under another", kube.RefOf(secret), holder)
	}
	return nil
}

// A renewal turns a stored pair, which may be empty, into the one to store and the authority's certificate.
type renewal func(stored pki.Pair) (kept pki.Pair, root []byte, err error)

// keep writes a Secret only if it changes, and reports whether it had other content before.
func (s *Store) keep(ctx context.Context, client *kube.Client, name string, owner *unstructured.Unstructured, renew renewal) (replaced bool, err error) {
	ref := kube.SecretRef(s.Namespace, name)
	stored, err := client.GetConfirmed(ctx, ref)
	if err != nil {
		return false, err
	}
	if stored != nil {
		if err := mayOverwrite(stored, owner); err != nil {
			return false, err
		}
	}
	pair, root, err := renew(pairOf(stored))
	if err != nil {
		return false, fmt.Errorf("%s: %w", ref, err)
	}
	encode := base64.StdEncoding.EncodeToString
	wanted := map[string]any{corev1.TLSCertKey: encode(pair.Certificate), corev1.TLSPrivateKeyKey: encode(pair.Key), authorityKey: encode(root)}

	if stored == nil {
		secret := ref.Empty()
		secret.SetLabels(map[string]string{labelCertificate: "function"})
		secret.Object["type"], secret.Object["data"] = string(corev1.SecretTypeTLS), wanted
		if owner != nil {
			secret.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GroupVersionKind())})
		}
		_, err = client.Create(ctx, secret)
		return false, err
	}
	if current, _ := stored.Object["data"].(map[string]any); !maps.Equal(current, wanted) {
		secret := stored.DeepCopy()
		secret.Object["data"], replaced = wanted, true
		stored, err = client.Update(ctx, secret)
	}
	if err == nil && owner != nil {
		_, err = client.Adopt(ctx, stored, owner)
	}
	return replaced, err
}
