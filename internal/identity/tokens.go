package identity

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/monoplane/monoplane/internal/external"
)

const (
	tokenLifetime = time.Hour
	renewRetry    = 10 * time.Second
)

// Tokens implements external.Tokens, in a temporary folder that only the plane's user can read.
type Tokens struct {
	accounts coreclient.ServiceAccountsGetter
	lifetime context.Context
	end      context.CancelFunc
	renewing sync.WaitGroup

	mu    sync.Mutex
	dir   string
	files map[token]string
}

type token struct{ namespace, name, uid, audience string }

// NewTokens makes no request and no file.
func NewTokens(accounts coreclient.ServiceAccountsGetter) *Tokens {
	lifetime, end := context.WithCancel(context.Background())
	return &Tokens{accounts: accounts, lifetime: lifetime, end: end, files: map[token]string{}}
}

// File implements external.Tokens.
func (t *Tokens) File(ctx context.Context, account *external.ServiceAccount, audience string) (_ string, err error) {
	wanted := token{account.Namespace, account.Name, account.UID, audience}
	t.mu.Lock()
	defer t.mu.Unlock()
	if path := t.files[wanted]; path != "" || t.lifetime.Err() != nil {
		return path, t.lifetime.Err()
	}
	if t.dir == "" {
		if t.dir, err = os.MkdirTemp("", "monoplane-tokens-"); err != nil {
			return "", err
		}
	}
	path := filepath.Join(t.dir, fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", wanted))))
	fresh, err := t.write(ctx, wanted, path)
	if err != nil {
		return "", fmt.Errorf("cannot get a token of %s: %w", account, err)
	}
	t.files[wanted] = path
	t.renewing.Go(func() { t.renew(wanted, path, fresh) })
	return path, nil
}

// write returns how long the token may be left as it is. A reader never sees half of one.
func (t *Tokens) write(ctx context.Context, wanted token, path string) (time.Duration, error) {
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(tokenLifetime.Seconds()))}}
	if wanted.audience != "" {
		request.Spec.Audiences = []string{wanted.audience}
	}
	answer, err := t.accounts.ServiceAccounts(wanted.namespace).CreateToken(ctx, wanted.name, request, metav1.CreateOptions{})
	if err != nil {
		return 0, err
	}
	if err := os.WriteFile(path+".next", []byte(answer.Status.Token), 0o600); err != nil {
		return 0, err
	}
	return time.Until(answer.Status.ExpirationTimestamp.Time) / 2, os.Rename(path+".next", path)
}

func (t *Tokens) renew(wanted token, path string, pause time.Duration) {
	for {
		select {
		case <-t.lifetime.Done():
			return
		case <-time.After(pause):
		}
		var err error
		if pause, err = t.write(t.lifetime, wanted, path); apierrors.IsNotFound(err) {
			t.mu.Lock()
			defer t.mu.Unlock()
			delete(t.files, wanted)
			return
		} else if err != nil || pause <= 0 {
			pause = renewRetry
		}
	}
}

// Close removes the files.
func (t *Tokens) Close() {
	t.mu.Lock()
	t.end()
	t.mu.Unlock()
	t.renewing.Wait()
	_ = os.RemoveAll(t.dir) // What is left expires within the hour.
}
