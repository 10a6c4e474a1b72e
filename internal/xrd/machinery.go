package xrd

import (
	"maps"
	"strconv"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
)

// This file holds the machinery: the fields and columns that every composite resource and claim has.

type properties = map[string]extv1.JSONSchemaProps

func compositeRole(d Definition, names extv1.CustomResourceDefinitionNames) role {
	machinery := selectionFields(d.DefaultUpdatePolicy)
	machinery["resourceRefs"] = resourceRefs(d.Scope)
	machineryPath := "." + strings.Join(d.MachineryPath(), ".")
	r := role{
		names:    names,
		category: categoryComposite,
		scope:    extv1.ClusterScoped,
		spec:     properties{"crossplane": object("How this resource is composed.", machinery)},
		status:   statusFields(),
		columns: columns(
			extv1.CustomResourceColumnDefinition{Name: "COMPOSITION", Type: "string", JSONPath: machineryPath + ".compositionRef.name"},
			extv1.CustomResourceColumnDefinition{Name: "COMPOSITIONREVISION", Type: "string", JSONPath: machineryPath + ".compositionRevisionRef.name", Priority: 1},
		),
	}
	if d.Scope == v1.ScopeNamespaced {
		r.scope = extv1.NamespaceScoped
	}
	if d.Scope == v1.ScopeLegacyCluster {
		r.spec = machinery
		r.spec["claimRef"] = reference("The claim that this resource belongs to.", "apiVersion", "kind", "namespace", "name")
		r.spec["writeConnectionSecretToRef"] = reference("The Secret to write the connection details to.", "name", "namespace")
		r.spec["publishConnectionDetailsTo"] = externalSecretStore()
		maps.Copy(r.status, legacyStatusFields())
	}
	return r
}

func claimRole(d Definition, names extv1.CustomResourceDefinitionNames) role {
	r := role{
		names:    names,
		category: categoryClaim,
		scope:    extv1.NamespaceScoped,
		spec:     selectionFields(""),
		status:   statusFields(),
		columns:  columns(extv1.CustomResourceColumnDefinition{Name: "CONNECTION-SECRET", Type: "string", JSONPath: ".spec.writeConnectionSecretToRef.name"}),
	}
	r.spec["resourceRef"] = reference("The composite resource behind this claim. Monoplane fills it in.", "apiVersion", "kind", "name")
	r.spec["compositeDeletePolicy"] = enum("Foreground keeps a deleted claim until its composite resource is gone. Background does not wait.",
		d.DefaultDeletePolicy, v1.DeleteBackground, v1.DeleteForeground)
	r.spec["writeConnectionSecretToRef"] = reference("The Secret in the claim's namespace to write the connection details to.", "name")
	r.spec["publishConnectionDetailsTo"] = externalSecretStore()
	maps.Copy(r.status, legacyStatusFields())
	return r
}

func selectionFields(defaultPolicy v1.UpdatePolicy) properties {
	return properties{
		"compositionRef":              reference("The Composition to use. If it is left out, the one that is chosen is saved here.", "name"),
		"compositionSelector":         selector("Chooses a Composition by its labels, once, while compositionRef is empty."),
		"compositionRevisionRef":      reference("The CompositionRevision in use. Set it to move to another under the Manual policy.", "name"),
		"compositionRevisionSelector": selector("Under the Automatic policy, follows only revisions with these labels."),
		"compositionUpdatePolicy": enum("Automatic follows each change of the Composition. Manual stays on compositionRevisionRef.",
			defaultPolicy, v1.UpdateAutomatic, v1.UpdateManual),
	}
}

func resourceRefs(scope v1.Scope) extv1.JSONSchemaProps {
	item := reference("", "apiVersion", "kind")
	item.Properties["name"] = extv1.JSONSchemaProps{Type: "string"}
	if scope != v1.ScopeNamespaced {
		item.Properties["namespace"] = extv1.JSONSchemaProps{Type: "string"}
	}
	return list("The resources that this one is made of. Monoplane fills it in.", "atomic", item)
}

func externalSecretStore() extv1.JSONSchemaProps {
	const advice = "external secret stores are not supported: use writeConnectionSecretToRef in place of publishConnectionDetailsTo"
	return extv1.JSONSchemaProps{
		Type:                   "object",
		Description:            "Refused, because " + advice + ".",
		XPreserveUnknownFields: new(true),
		XValidations:           extv1.ValidationRules{{Rule: "false", Message: advice}},
	}
}

func statusFields() properties {
	conditions := list("What is known about this resource. Synced says whether the last reconcile worked, and Ready whether it can be used.", "map",
		object("", properties{
			"type":               {Type: "string"},
			"status":             {Type: "string"},
			"reason":             {Type: "string"},
			"message":            {Type: "string"},
			"lastTransitionTime": {Type: "string", Format: "date-time"},
			"observedGeneration": {Type: "integer", Format: "int64"},
		}, "lastTransitionTime", "reason", "status", "type"))
	conditions.XListMapKeys = []string{"type"}
	return properties{
		"conditions":             conditions,
		"observedGeneration":     {Type: "integer", Format: "int64", Description: "The metadata.generation that this status describes. It is -1 until the controller has reported."},
		"lastHandledReconcileAt": {Type: "string", Description: "The last value of the annotation crossplane.io/reconcile-requested-at that was acted on."},
	}
}

func legacyStatusFields() properties {
	return properties{
		"connectionDetails": object("The state of the connection Secret.", properties{
			"lastPublishedTime": {Type: "string", Format: "date-time", Description: "When the Secret was last written."},
		}),
		"claimConditionTypes": list("The conditions that the claim shows too.", "set", extv1.JSONSchemaProps{Type: "string"}),
	}
}

func columns(particular ...extv1.CustomResourceColumnDefinition) []extv1.CustomResourceColumnDefinition {
	all := []extv1.CustomResourceColumnDefinition{
		{Name: "SYNCED", Type: "string", JSONPath: ".status.conditions[?(@.type=='Synced')].status"},
		{Name: "READY", Type: "string", JSONPath: ".status.conditions[?(@.type=='Ready')].status"},
	}
	all = append(all, particular...)
	return append(all, extv1.CustomResourceColumnDefinition{Name: "AGE", Type: "date", JSONPath: ".metadata.creationTimestamp"})
}

func object(description string, fields properties, required ...string) extv1.JSONSchemaProps {
	return extv1.JSONSchemaProps{Type: "object", Description: description, Properties: fields, Required: required}
}

// reference is an object of required strings.
func reference(description string, names ...string) extv1.JSONSchemaProps {
	fields := properties{}
	for _, name := range names {
		fields[name] = extv1.JSONSchemaProps{Type: "string"}
	}
	return object(description, fields, names...)
}

func selector(description string) extv1.JSONSchemaProps {
	values := &extv1.JSONSchemaPropsOrBool{Allows: true, Schema: &extv1.JSONSchemaProps{Type: "string"}}
	return object(description, properties{"matchLabels": {Type: "object", AdditionalProperties: values}}, "matchLabels")
}

func list(description, listType string, item extv1.JSONSchemaProps) extv1.JSONSchemaProps {
	return extv1.JSONSchemaProps{Type: "array", Description: description, XListType: &listType, Items: &extv1.JSONSchemaPropsOrArray{Schema: &item}}
}

// enum has no default if byDefault is empty.
func enum[T ~string](description string, byDefault T, values ...T) extv1.JSONSchemaProps {
	schema := extv1.JSONSchemaProps{Type: "string", Description: description}
	for _, value := range values {
		schema.Enum = append(schema.Enum, extv1.JSON{Raw: []byte(strconv.Quote(string(value)))})
	}
	if byDefault != "" {
		schema.Default = &extv1.JSON{Raw: []byte(strconv.Quote(string(byDefault)))}
	}
	return schema
}
