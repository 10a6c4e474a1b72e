package signature

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"

	protobundle "github.com/sigstore/protobuf-specs/gen/pb-go/bundle/v1"
	common "github.com/sigstore/protobuf-specs/gen/pb-go/common/v1"
	"github.com/sigstore/protobuf-specs/gen/pb-go/dsse"
	rekor "github.com/sigstore/protobuf-specs/gen/pb-go/rekor/v1"
	"google.golang.org/protobuf/encoding/protojson"
)

// The annotations of a layer under a classic tag.
const (
	signatureAnnotation   = "dev.cosignproject.cosign/signature"
	certificateAnnotation = "dev.sigstore.cosign/certificate"
	logAnnotation         = "dev.sigstore.cosign/bundle"
)

// evidence is one signature or attestation that nobody has checked yet.
type evidence struct {
	// A classic signature has a message and its signature. All else has an envelope.
	message, signature []byte
	envelope           *dsse.Envelope
	// What a keyless check needs is in the bundle that it came in, or else in annotations.
	cameIn      *protobundle.Bundle
	annotations map[string]string
}

func classicSignature(content []byte, annotations map[string]string) (*evidence, error) {
	signature, err := base64.StdEncoding.DecodeString(annotations[signatureAnnotation])
	return &evidence{message: content, signature: signature, annotations: annotations}, err
}

func classicAttestation(content []byte, annotations map[string]string) (*evidence, error) {
	envelope := &dsse.Envelope{}
	return &evidence{envelope: envelope, annotations: annotations}, protojson.Unmarshal(content, envelope)
}

func bundled(content []byte, _ map[string]string) (*evidence, error) {
	sealed := &protobundle.Bundle{}
	if err := protojson.Unmarshal(content, sealed); err != nil {
		return nil, err
	}
	if sealed.GetDsseEnvelope() == nil {
		return nil, errors.New("a bundle without a DSSE envelope is not supported")
	}
	return &evidence{envelope: sealed.GetDsseEnvelope(), cameIn: sealed}, nil
}

// signed returns the bytes that were signed, and the signatures of them.
func (e *evidence) signed() (message []byte, signatures [][]byte) {
	if e.envelope == nil {
		return e.message, [][]byte{e.signature}
	}
	const most = 16
	for _, one := range e.envelope.GetSignatures()[:min(most, len(e.envelope.GetSignatures()))] {
		signatures = append(signatures, one.GetSig())
	}
	kind, payload := e.envelope.GetPayloadType(), e.envelope.GetPayload()
	return fmt.Appendf(nil, "DSSEv1 %d %s %d %s", len(kind), kind, len(payload), payload), signatures
}

// bundle returns the evidence in the form that sigstore-go checks.
func (e *evidence) bundle() (*protobundle.Bundle, error) {
	if e.cameIn != nil {
		return e.cameIn, nil
	}
	leaf, _ := pem.Decode([]byte(e.annotations[certificateAnnotation]))
	if leaf == nil {
		return nil, errors.New("it has no certificate")
	}
	entry, err := logEntry(e.annotations[logAnnotation])
	if err != nil {
		return nil, errors.New("it has no valid entry of a transparency log")
	}
	sealed := &protobundle.Bundle{
		MediaType: "application/vnd.dev.sigstore.bundle+json;version=0.1",
		VerificationMaterial: &protobundle.VerificationMaterial{
			Content: &protobundle.VerificationMaterial_X509CertificateChain{
				X509CertificateChain: &common.X509CertificateChain{Certificates: []*common.X509Certificate{{RawBytes: leaf.Bytes}}},
			},
			TlogEntries: []*rekor.TransparencyLogEntry{entry},
		},
		Content: &protobundle.Bundle_DsseEnvelope{DsseEnvelope: e.envelope},
	}
	if e.envelope == nil {
		sum := sha256.Sum256(e.message)
		sealed.Content = &protobundle.Bundle_MessageSignature{MessageSignature: &common.MessageSignature{
			MessageDigest: &common.HashOutput{Algorithm: common.HashAlgorithm_SHA2_256, Digest: sum[:]}, Signature: e.signature,
		}}
	}
	return sealed, nil
}

func logEntry(annotation string) (*rekor.TransparencyLogEntry, error) {
	var promise struct {
		SignedEntryTimestamp []byte
		Payload              struct {
			Body                     []byte
			IntegratedTime, LogIndex int64
			LogID                    string
		}
	}
	var body struct{ APIVersion, Kind string }
	if err := json.Unmarshal([]byte(annotation), &promise); err != nil {
		return nil, err
	}
	logID, err := hex.DecodeString(promise.Payload.LogID)
	if err := errors.Join(err, json.Unmarshal(promise.Payload.Body, &body)); err != nil {
		return nil, err
	}
	return &rekor.TransparencyLogEntry{
		LogIndex: promise.Payload.LogIndex, LogId: &common.LogId{KeyId: logID}, IntegratedTime: promise.Payload.IntegratedTime,
		KindVersion:      &rekor.KindVersion{Kind: body.Kind, Version: body.APIVersion},
		InclusionPromise: &rekor.InclusionPromise{SignedEntryTimestamp: promise.SignedEntryTimestamp}, CanonicalizedBody: promise.Payload.Body,
	}, nil
}
