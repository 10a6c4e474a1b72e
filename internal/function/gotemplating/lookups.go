package gotemplating

import (
	"encoding/base64"
	"errors"
	"text/template"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/monoplane/monoplane/internal/function"
)

// lookups are the functions that know the shape of a request. Each returns nil for what is not there.
var lookups = template.FuncMap{
	"setResourceNameAnnotation": func(name string) string { return nameAnnotation + ": " + name },
	"getCompositeResource": func(request function.Object) function.Object {
		return function.Field[function.Object](request, "observed", "composite", "resource")
	},
	"getComposedResource": func(request function.Object, name string) function.Object {
		return function.Field[function.Object](request, "observed", "resources", name, "resource")
	},
	"getComposedConnectionDetails": func(request function.Object, name string) function.Object {
		return function.Field[function.Object](request, "observed", "resources", name, "connectionDetails")
	},
	"getExtraResources": func(request function.Object, key string) []any {
		if items := function.Field[[]any](request, "requiredResources", key, "items"); items != nil {
			return items
		}
		return function.Field[[]any](request, "extraResources", key, "items")
	},
	"getExtraResourcesFromContext": func(request function.Object, key string) []any {
		return function.Field[[]any](request, "context", function.ExtraResourcesKey, key, "items")
	},
	"getCredentialData":    credentialData,
	"getResourceCondition": resourceCondition,
}

// maxEncodedSecret is more than the largest Secret takes in base64. A template can pass any dict as the request.
const maxEncodedSecret = 2 << 20

func credentialData(request function.Object, name string) (map[string][]byte, error) {
	var data map[string][]byte
	size := 0
	for key, value := range function.Field[function.Object](request, "credentials", name, "credentialData", "data") {
		encoded, _ := value.(string)
		if size += len(encoded); size > maxEncodedSecret {
			return nil, errors.New("the credentials are larger than a Secret can be")
		}
		decoded, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil {
			return nil, errors.New("the credentials are not base64")
		}
		if data == nil {
			data = map[string][]byte{}
		}
		data[key] = decoded
	}
	return data, nil
}

// A condition is what getResourceCondition returns. Templates use its Go field names, and print it with toJson.
type condition struct {
	Type               string      `json:"type"`
	Status             string      `json:"status"`
	LastTransitionTime metav1.Time `json:"lastTransitionTime"`
	Reason             string      `json:"reason"`
	Message            string      `json:"message,omitempty"`
	ObservedGeneration int64       `json:"observedGeneration,omitempty"`
}

// resourceCondition takes an object, or an entry of .observed.resources that holds one.
func resourceCondition(conditionType string, resource function.Object) condition {
	status := function.Field[function.Object](resource, "resource", "status")
	if status == nil {
		status = function.Field[function.Object](resource, "status")
	}
	for _, element := range function.Field[[]any](status, "conditions") {
		found, _ := element.(function.Object)
		if function.Field[string](found, "type") != conditionType {
			continue
		}
		changed, _ := time.Parse(time.RFC3339, function.Field[string](found, "lastTransitionTime"))
		return condition{
			Type: conditionType, Status: function.Field[string](found, "status"), LastTransitionTime: metav1.NewTime(changed.UTC()),
			Reason: function.Field[string](found, "reason"), Message: function.Field[string](found, "message"),
			ObservedGeneration: function.Field[int64](found, "observedGeneration"),
		}
	}
	return condition{Type: conditionType, Status: string(function.ConditionUnknown)}
}
