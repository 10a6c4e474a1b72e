package dormant

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/munnerz/goautoneg"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresource/tableconvertor"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion/scheme"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/utils/ptr"
)

// The forms, other than whole objects, in which a client may ask for a kind.
const (
	asTable        = "Table"
	asMetadata     = "PartialObjectMetadata"
	asMetadataList = "PartialObjectMetadataList"
)

// A question is a valid request whose answer is known if the kind is empty.
type question struct {
	internalversion.ListOptions
	crd     *extv1.CustomResourceDefinition
	version *extv1.CustomResourceDefinitionVersion
	// form is blank for whole objects.
	form string
}

// parse leaves whatever is unusual, wrong or worth a warning to the real handler.
func parse(r *http.Request, info *request.RequestInfo, crd *extv1.CustomResourceDefinition) (q question, answerable bool) {
	index := slices.IndexFunc(crd.Spec.Versions, func(v extv1.CustomResourceDefinitionVersion) bool {
		return v.Name == info.APIVersion && v.Served && !v.Deprecated
	})
	if index < 0 || !apihelpers.IsCRDConditionTrue(crd, extv1.Established) || !asksForCollection(r, info, crd.Spec.Scope) {
		return q, false
	}
	q = question{crd: crd, version: &crd.Spec.Versions[index]}
	if scheme.ParameterCodec.DecodeParameters(r.URL.Query(), metav1.SchemeGroupVersion, &q.ListOptions) != nil ||
		len(validation.ValidateListOptions(&q.ListOptions, true)) > 0 || q.Watch != (info.Verb == "watch") ||
		q.Continue != "" || r.URL.Query().Has("shardSelector") || r.URL.Query().Has("includeObject") || !selectsByName(q.FieldSelector) {
		return q, false
	}
	q.form, answerable = negotiate(r.Header.Get("Accept"))
	if q.Watch {
		return q, answerable && (q.form == "" || q.form == asMetadata)
	}
	return q, answerable && (q.form == "" || q.form == asMetadataList || q.form == asTable)
}

func asksForCollection(r *http.Request, info *request.RequestInfo, scope extv1.ResourceScope) bool {
	if len(info.Parts) != 1 || r.Header.Get("Upgrade") != "" || info.Namespace != "" && scope != extv1.NamespaceScoped {
		return false
	}
	if info.Verb == "deletecollection" {
		// The namespace controller does this to every kind. Other clients' options would have to be checked.
		who, known := request.UserFrom(r.Context())
		return known && who.GetName() == user.APIServerUser && info.Namespace != ""
	}
	return r.Method == http.MethodGet
}

func selectsByName(selector fields.Selector) bool {
	return selector == nil || !slices.ContainsFunc(selector.Requirements(), func(r fields.Requirement) bool { return r.Field != metav1.ObjectNameField })
}

// negotiate passes over protobuf, in which only metadata could be sent, and by clients that read JSON as well.
func negotiate(accept string) (form string, possible bool) {
	for _, clause := range goautoneg.ParseAccept(cmp.Or(accept, "*/*")) {
		switch clause.Type + "/" + clause.SubType {
		case runtime.ContentTypeProtobuf:
		case runtime.ContentTypeJSON, "*/*":
			form = clause.Params["as"]
			return form, len(clause.Params) == 0 || form != "" && clause.Params["g"] == metav1.GroupName && clause.Params["v"] == "v1"
		default:
			return "", false
		}
	}
	return "", false
}

// accept asks the real handler for what negotiate chose.
func (q question) accept() string {
	if q.form == "" {
		return runtime.ContentTypeJSON
	}
	return runtime.ContentTypeJSON + ";as=" + q.form + ";g=" + metav1.GroupName + ";v=v1"
}

func (q question) kind(name string) schema.GroupVersionKind {
	if q.form != "" {
		return metav1.SchemeGroupVersion.WithKind(q.form)
	}
	return schema.GroupVersionKind{Group: q.crd.Spec.Group, Version: q.version.Name, Kind: name}
}

// sendEmptyList reports false if it could not, and has written nothing.
func (q question) sendEmptyList(w http.ResponseWriter, r *http.Request, revision string) bool {
	list := &unstructured.UnstructuredList{}
	list.SetResourceVersion(revision)
	var answer runtime.Object = list
	switch q.form {
	case asMetadataList:
		answer = &metav1.PartialObjectMetadataList{ListMeta: metav1.ListMeta{ResourceVersion: revision}}
	case asTable:
		columns := q.version.AdditionalPrinterColumns
		if len(columns) == 0 {
			columns = []extv1.CustomResourceColumnDefinition{
				{Name: "Age", Type: "date", Description: metav1.ObjectMeta{}.SwaggerDoc()["creationTimestamp"], JSONPath: ".metadata.creationTimestamp"},
			}
		}
		convertor, err := tableconvertor.New(columns)
		if err == nil {
			answer, err = convertor.ConvertToTable(r.Context(), list, nil)
		}
		if err != nil {
			return false
		}
	}
	answer.GetObjectKind().SetGroupVersionKind(q.kind(q.crd.Status.AcceptedNames.ListKind))
	w.Header().Set("Content-Type", runtime.ContentTypeJSON)
	_ = json.NewEncoder(w).Encode(answer) // It fails only if the client has gone.
	return true
}

// startWatch sends the header and, to a client that asked for the existing objects first, word that it has them all.
func (q question) startWatch(w http.ResponseWriter, revision string) {
	w.Header().Set("Content-Type", runtime.ContentTypeJSON)
	w.WriteHeader(http.StatusOK)
	if ptr.Deref(q.SendInitialEvents, false) && q.AllowWatchBookmarks {
		mark := &unstructured.Unstructured{}
		mark.SetGroupVersionKind(q.kind(q.crd.Status.AcceptedNames.Kind))
		mark.SetResourceVersion(revision)
		mark.SetAnnotations(map[string]string{metav1.InitialEventsAnnotationKey: "true"})
		_ = json.NewEncoder(w).Encode(metav1.WatchEvent{Type: "BOOKMARK", Object: runtime.RawExtension{Object: mark}}) // As above.
	}
	_ = http.NewResponseController(w).Flush() // As above.
}
