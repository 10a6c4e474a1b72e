package patchandtransform

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/monoplane/monoplane/internal/function"
)

// ConvertLegacy rewrites the spec of a Composition in mode Resources as the input of a pipeline step that renders
// the same resources. Of spec.environment it takes the patches. Each warning names a place where the step could behave differently.
func ConvertLegacy(spec function.Object) (input function.Object, warnings []string, err error) {
	input, compiled, err := compileLegacy(spec)
	if err != nil {
		return nil, nil, err
	}
	for _, p := range compiled.environmentPatches {
		warnings = append(warnings, p.dropped("environment")...)
	}
	for i, original := range objects(spec, "resources") {
		t := compiled.templates[i]
		if function.Field[string](original, "name") == "" {
			warnings = append(warnings, fmt.Sprintf(
				"resource %d has no name and is called %q: a pipeline finds existing resources by that name, not by position", i, t.name))
		}
		for _, p := range t.patches {
			if p.merge != nil {
				warnings = append(warnings, fmt.Sprintf(
					"resource %q, %s: a pipeline merges %s with the base and earlier patches only, not with the live object", t.name, p.label, p.target))
			}
			if p.to == environment {
				warnings = append(warnings, fmt.Sprintf(
					"resource %q, %s: a pipeline reads %s from the live resource, so only once that exists", t.name, p.label, p.sources[0]))
			}
			warnings = append(warnings, p.dropped(fmt.Sprintf("resource %q", t.name))...)
		}
	}
	for _, text := range formatsUsingV(input) {
		warnings = append(warnings, fmt.Sprintf(
			"fmt %q: in a pipeline %%v prints 1000000 as 1e+06; use %%d if the value is a whole number", text))
	}
	return input, warnings, nil
}

// dropped has a warning if a pipeline would not store what the patch writes.
func (p *patch) dropped(owner string) []string {
	if p.to != composite || p.target[0].Key == "status" {
		return nil
	}
	return []string{fmt.Sprintf("%s, %s: a pipeline writes only the composite resource's status, so %s is dropped", owner, p.label, p.target)}
}

func formatsUsingV(input function.Object) []string {
	var found []string
	note := func(holder function.Object, count int) {
		text := function.Field[string](holder, "string", "fmt")
		usesV := func(a argument) bool { return strings.Contains(a.verbs, "v") }
		if text != "" && slices.ContainsFunc(compileFormat(text, count).arguments, usesV) {
			found = append(found, text)
		}
	}
	owners := slices.Concat(objects(input, "patchSets"), objects(input, "resources"))
	for _, owner := range append(owners, function.Field[function.Object](input, "environment")) {
		for _, patch := range objects(owner, "patches") {
			combine := function.Field[function.Object](patch, "combine")
			note(combine, len(objects(combine, "variables")))
			for _, transform := range objects(patch, "transforms") {
				note(transform, 1)
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// rewriteLegacy spells out what mode Resources leaves to defaults. Whatever has the wrong shape passes through,
// for compile to refuse.
func rewriteLegacy(spec function.Object) (function.Object, error) {
	if len(function.Field[[]any](spec, "resources")) == 0 {
		return nil, errors.New("mode Resources needs a list of resources; to run a pipeline, set mode: Pipeline")
	}
	input := function.Object{"apiVersion": "pt.fn.crossplane.io/v1beta1", "kind": "Resources"}
	for _, key := range []string{"patchSets", "resources"} {
		if spec[key] != nil {
			input[key] = function.Copy(spec[key])
		}
	}
	if patches := function.Field[any](spec, "environment", "patches"); patches != nil {
		owner := function.Object{"patches": function.Copy(patches)}
		if err := rewritePatches(owner); err != nil {
			return nil, fmt.Errorf("environment: %w", err)
		}
		input["environment"] = owner
	}
	if err := rewriteEach("patch set", input, "patchSets", rewritePatches); err != nil {
		return nil, err
	}
	taken := map[string]bool{}
	for i, template := range objects(input, "resources") {
		setDefault(template, "name", NameAt(i))
		name := function.Field[string](template, "name")
		if name != "" && taken[name] {
			return nil, fmt.Errorf("resource %q: two resources have this name", name)
		}
		taken[name] = true
	}
	return input, rewriteEach("resource", input, "resources", rewriteTemplate)
}

// NameAt returns the resource name that an unnamed template of mode Resources gets from its position.
func NameAt(position int) string { return fmt.Sprintf("resource-%d", position) }

func rewriteTemplate(template function.Object) error {
	if template["base"] == nil {
		return errors.New("base is required")
	}
	base := function.Field[function.Object](template, "base")
	if metadata, ok := base["metadata"].(function.Object); ok {
		delete(metadata, "name")
		delete(metadata, "namespace")
		if len(metadata) == 0 {
			delete(base, "metadata")
		}
	}
	for _, detail := range objects(template, "connectionDetails") {
		setDefault(detail, "type", inferDetailType(detail))
		if key := detail["fromConnectionSecretKey"]; key != nil && detail["type"] == "FromConnectionSecretKey" {
			setDefault(detail, "name", key)
		}
	}
	for _, check := range objects(template, "readinessChecks") {
		condition := function.Field[function.Object](check, "matchCondition")
		setDefault(condition, "type", "Ready")
		setDefault(condition, "status", "True")
	}
	return rewritePatches(template)
}

func inferDetailType(detail function.Object) string {
	switch {
	case detail["value"] != nil:
		return "FromValue"
	case detail["fromConnectionSecretKey"] == nil && detail["fromFieldPath"] != nil:
		return "FromFieldPath"
	}
	return "FromConnectionSecretKey"
}

func rewritePatches(owner function.Object) error {
	return rewriteEach("patch", owner, "patches", func(patch function.Object) error {
		setDefault(patch, "type", defaultPatchType)
		if err := rewritePolicy(function.Field[function.Object](patch, "policy")); err != nil {
			return err
		}
		return rewriteEach("transform", patch, "transforms", rewriteTransform)
	})
}

func rewritePolicy(policy function.Object) error {
	if policy["toFieldPath"] != nil {
		return pipelineOnly("policy.toFieldPath")
	}
	var spec struct {
		Options *struct {
			KeepMapValues bool `json:"keepMapValues"`
			AppendSlice   bool `json:"appendSlice"`
		} `json:"mergeOptions"`
	}
	if err := function.Decode(function.Object{"mergeOptions": policy["mergeOptions"]}, &spec); err != nil {
		return fmt.Errorf("policy: %w", err)
	}
	delete(policy, "mergeOptions")
	if spec.Options == nil {
		return nil
	}
	name := "MergeObjects"
	if !spec.Options.KeepMapValues {
		name = "Force" + name
	}
	if spec.Options.AppendSlice {
		name += "AppendArrays"
	}
	policy["toFieldPath"] = name
	return nil
}

func rewriteTransform(transform function.Object) error {
	if function.Field[string](transform, "string", "type") == "Replace" {
		return pipelineOnly("string.type Replace")
	}
	setDefault(function.Field[function.Object](transform, "string"), "type", "Format")
	setDefault(function.Field[function.Object](transform, "math"), "type", "Multiply")
	for _, pattern := range objects(function.Field[function.Object](transform, "match"), "patterns") {
		setDefault(pattern, "type", "literal")
	}
	return nil
}

func rewriteEach(noun string, owner function.Object, key string, rewrite func(function.Object) error) error {
	for i, element := range objects(owner, key) {
		if err := rewrite(element); err != nil {
			return fmt.Errorf("%s: %w", function.ElementName(noun, i, element), err)
		}
	}
	return nil
}

// objects returns a list's elements, with nil for each that is not an object.
func objects(owner function.Object, key string) []function.Object {
	list := function.Field[[]any](owner, key)
	all := make([]function.Object, len(list))
	for i, element := range list {
		all[i], _ = element.(function.Object)
	}
	return all
}

func setDefault(object function.Object, key string, value any) {
	if object != nil && (object[key] == nil || object[key] == "") {
		object[key] = value
	}
}

func pipelineOnly(what string) error {
	return fmt.Errorf("%s is not available in mode Resources: use a pipeline with function-patch-and-transform", what)
}
