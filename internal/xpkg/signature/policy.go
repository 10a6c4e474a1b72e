// Package signature checks cosign's signatures and attestations of an image, in its classic tags and in its bundles.
//
// Describe who may sign in a Policy, and pass that to the Verify method of an xpkg.Client.
package signature

// A Policy is met when any one of its authorities is.
type Policy struct {
	Authorities []Authority
	// TrustedRoot is a Sigstore trusted_root.json, for keyless authorities. Without one, that of the public Sigstore is fetched.
	TrustedRoot []byte
}

// An Authority is someone who may sign. It has either a Key or Keyless.
type Authority struct {
	Name    string
	Key     *Key
	Keyless *Keyless
	// Attestations must all be there, signed by this authority. They are asked for in place of a signature.
	Attestations []Attestation
}

// A Key is trusted by itself, with no transparency log.
type Key struct {
	PEM []byte
	// HashAlgorithm is sha224, sha256 (the default), sha384 or sha512.
	HashAlgorithm string
}

// Keyless trusts a logged signature whose certificate has any one of the identities.
type Keyless struct {
	Identities []Identity
	// InsecureIgnoreSCT accepts a certificate with no proof of being in a certificate transparency log.
	InsecureIgnoreSCT bool
}

// An Identity needs an issuer and a subject, each exact or as a regular expression.
type Identity struct {
	Issuer, IssuerRegExp   string
	Subject, SubjectRegExp string
}

// An Attestation is a signed statement about the image.
type Attestation struct {
	Name string
	// PredicateType is a URI, or one of cosign's short names such as spdx.
	PredicateType string
}
