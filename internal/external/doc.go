// Package external is what a provider implements. A provider only speaks to its system: policies,
// references, ownership, Secrets, polling and status belong to the life cycle in package managed.
//
// # Describing the API
//
// Write each kind once, in api/<provider>, with nothing but its own fields, and let controller-gen
// turn it into a CRD file that the package embeds (api/local is an example):
//
//	// +kubebuilder:printcolumn:name="OWNER",type=string,JSONPath=".spec.forProvider.owner"
//	type Database struct {
//		metav1.TypeMeta   `json:",inline"`
//		metav1.ObjectMeta `json:"metadata,omitempty"`
//		Spec   struct{ ForProvider DatabaseParameters `json:"forProvider"` }           // as named types
//		Status struct{ AtProvider DatabaseObservation `json:"atProvider,omitempty"` }
//	}
//
// ProviderConfig is written the same way, with its own fields directly under spec. Leave out every
// field whose shape depends on the scope: …Ref and …Selector come from [Kind.References], …SecretRef
// from [Kind.Secrets] and [ConfigKind.SecretRefs]. A field that a reference fills must be optional.
// The files are never installed as they are. [ReadShapes] reads them, and package managed/crd derives
// the cluster kind, its namespaced ".m." twin and the configuration kinds.
//
//	shapes, err := external.ReadShapes(sqlapi.Schemas)
//	provider := &external.Provider{
//		Name:    "sql",
//		Config:  external.ConfigKind{Shape: shapes["ProviderConfig"], SecretRefs: []string{"credentials.connectionSecretRef"}},
//		Connect: connect,
//		Kinds: []external.Kind{{
//			Shape:      shapes["Database"],
//			References: []external.Reference{{Field: "owner", To: shapes["Role"].GroupKind()}},
//			Handler:    external.Typed(databases{}),
//		}},
//	}
//
// # Being called
//
// Every look at a resource goes [Connection.Server], [Handler.Identity], [Handler.Observe], then at
// most one of Create, Update and Delete, then Observe again. Calls for one resource never overlap;
// calls for different resources do, on the same Connection. Create, Update and Delete may take as
// long as they need, and are not cancelled by an orderly shutdown. The process may die at any moment,
// so Observe must report a half-made resource as existing, with the changes that would finish it.
//
// # Identity
//
// An external resource is known by its server and its identity on that server. The life cycle records
// both, with the parameters last applied, and lets one managed resource own each pair.
//
// If the server changes, nothing is done until an administrator agrees. If the identity changes,
// because the external name or a field that is part of it was edited, that is a replacement: it waits
// for consent, then Observe and Delete are called with the recorded name and parameters, and Create
// with the edited ones. Deleting the object also deletes what was recorded, whatever the spec says by
// then. So a handler never has to rename anything. Before that Delete, a [Comparer] is asked whether
// the two are one resource, and a [Rehearser] whether the Create can succeed.
package external
