package state

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/crashpoint"
	"github.com/monoplane/monoplane/internal/kube"
)

// A Key names a managed resource in a way that survives a restore and a change of API version.
type Key struct {
	Group     string `json:"group"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// KeyOf returns the key of an object.
func KeyOf(ref kube.Ref) Key {
	return Key{Group: ref.Kind.Group, Kind: ref.Kind.Kind, Namespace: ref.Namespace, Name: ref.Name}
}

func (k Key) String() string {
	if k.Namespace == "" {
		return k.Kind + " " + k.Name
	}
	return k.Kind + " " + k.Namespace + "/" + k.Name
}

func (k Key) secretName() string { return secretName("state", k.Group, k.Kind, k.Namespace, k.Name) }

// A Phase is how far an external resource has come.
type Phase string

const (
	// Reserved means that every create so far has certainly failed: whatever exists is not ours.
	Reserved Phase = "Reserved"
	// Creating means that a create has begun, and how it ended is not known.
	Creating Phase = "Creating"
	// Exists means that the resource was created or adopted.
	Exists Phase = "Exists"
	// Deleting means that a delete has begun.
	Deleting Phase = "Deleting"
)

// A Record is what is known of one managed resource's external resource. Its JSON is a stored format.
type Record struct {
	Key Key `json:"key"`
	// Phase is empty if nothing is recorded.
	Phase Phase `json:"phase"`
	// Released is set once the resource is orphaned. The record stays for an object that comes back.
	Released bool `json:"released,omitempty"`

	// Place has no identity until the external system has picked a name.
	Place        Place  `json:"place"`
	ExternalName string `json:"externalName,omitempty"`
	// Alias is the identity by which the object asks for the resource, if that is not the place's.
	Alias string `json:"alias,omitempty"`
	// FormerName is the external name that an update changed, while the object may still have it.
	FormerName string `json:"formerName,omitempty"`
	// Parameters find the resource again. If Applied is set, it once matched them.
	Parameters map[string]any `json:"parameters,omitempty"`
	Applied    bool           `json:"applied,omitempty"`

	// Tenant is the namespace that the resource belongs to, if it is not the administrator's.
	Tenant string `json:"tenant,omitempty"`
	// UID is the object that last held the resource. Only that one can take it to another tenant.
	UID string `json:"uid,omitempty"`
	// OwnCredentials is set if ownership rests on the word of a tenant's own config.
	OwnCredentials bool `json:"ownCredentials,omitempty"`
	// Guards are the approval policies that have selected the object by a label, which a tenant could take off.
	Guards []string `json:"guards,omitempty"`
	// CreatedAt is when the last create began or, once it has, succeeded. It is zero for an adopted resource.
	CreatedAt time.Time `json:"createdAt,omitzero"`
	// UnansweredAt is when an earlier create began, which was tried again without its end being known.
	UnansweredAt time.Time `json:"unansweredAt,omitzero"`
	// CreateFailure is the error of a create that may have made something all the same.
	CreateFailure string `json:"createFailure,omitempty"`
	// WarnedUID is the object that was given the annotation of a create that has not ended.
	WarnedUID string `json:"warnedUID,omitempty"`

	// Passwords are the generated values of secret inputs, and Digests those of the values last applied.
	Passwords         map[string]string `json:"passwords,omitempty"`
	Digests           map[string]string `json:"digests,omitempty"`
	ConnectionDetails map[string][]byte `json:"connectionDetails,omitempty"`
	Private           []byte            `json:"private,omitempty"`
	// Supplied are the applied passwords that were generated into a Secret of the user's, which may not outlive the object.
	Supplied map[string]string `json:"supplied,omitempty"`

	secret *unstructured.Unstructured
}

// Load returns an object's record, which is empty if there is none.
func (s Store) Load(ctx context.Context, key Key) (*Record, error) {
	record := &Record{Key: key}
	var err error
	record.secret, err = s.read(ctx, key.secretName(), record)
	return record, err
}

// Save stores a record if it has changed. It fails if the stored one has changed since it was loaded.
func (s Store) Save(ctx context.Context, record *Record) error {
	written, err := s.write(ctx, record.secret, record.Key.secretName(), typeRecord, record.Key.String(), record)
	if err == nil {
		record.secret = written
	}
	return err
}

// Overwrite is Save after a Save that failed, and so may or may not have been stored.
func (s Store) Overwrite(ctx context.Context, record *Record) error {
	stored, err := s.Client.GetLive(ctx, kube.SecretRef(s.Namespace, record.Key.secretName()))
	if err != nil {
		return err
	}
	record.secret = stored
	return s.Save(ctx, record)
}

// Forget removes a record and its lock, and leaves the record empty.
func (s Store) Forget(ctx context.Context, record *Record) error {
	if err := s.Unlock(ctx, record.Place, record.Key); err != nil {
		return err
	}
	if record.secret != nil {
		crashpoint.Reach(crashpoint.HalfForgotten)
	}
	if err := s.remove(ctx, record.secret); err != nil {
		return err
	}
	*record = Record{Key: record.Key}
	return nil
}
