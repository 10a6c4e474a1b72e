package trace

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/shellword"
)

// advise returns a finding in one sentence, and what to do about it.
func advise(f Finding) (summary, next string) {
	it, unnamed := f.About.String(), f.About.Name == ""
	edit := kubectl("edit", f.About)
	switch f.Reason {
	case cause.Paused:
		return it + " is paused", "Resume it: " + kubectl("annotate", f.About) + " " + crossplane.AnnotationPaused + "-"
	case cause.NoComposition:
		if unnamed {
			return "No Composition matches", "Apply a Composition for this kind, or correct compositionSelector; to list them: kubectl get compositions --show-labels"
		}
		return it + " cannot be used", "Apply or correct that Composition, or choose another in compositionRef; to list them: kubectl get compositions"
	case cause.FunctionUnavailable:
		return it + " is not installed, or cannot run", "Install it, or correct the step's functionRef in the Composition; to list them: kubectl get functions"
	case cause.FunctionFailed:
		return it + " fails in the Composition", "Correct the Composition's step, or the values that it is given; 'monoplane render' runs it on your machine"
	case cause.KindNotServed:
		return "Nothing serves the kind " + it + " of " + f.About.APIVersion, "Correct the apiVersion and kind, or install the provider or XRD that defines it"
	case KindInactive:
		return it + " is not active", "Activate it: " + kubectl("patch", f.About) + ` --type merge -p '{"spec":{"state":"Active"}}'`
	case cause.ResourceRefused:
		return "A resource that " + it + " composes cannot be applied", "Correct that resource in the Composition, or the value that it is given"
	case cause.ProviderConfigMissing:
		return it + " does not exist", "Create that " + f.About.Kind + " (" + f.About.APIVersion + "), or name another in spec.providerConfigRef"
	case cause.CredentialsMissing:
		if f.About.Kind != secretKind.Kind {
			return "The credentials of " + it + " cannot be read", "Correct spec.credentials: " + edit
		}
		return "The credentials in " + it + " are missing", createSecret(f.About)
	case cause.SecretMissing:
		return it + " is missing, or lacks a key", createSecret(f.About)
	case cause.ConnectionFailed:
		return "The provider cannot connect with " + it, "Check that the server is up, and the address and credentials that this names: " + kubectl("describe", f.About)
	case cause.ReferenceMissing:
		if unnamed {
			return "A selector matches no " + it, "Create or label one, or correct the selector; to list them: kubectl get " + shellword.Quote(qualified(f.About)) + " --all-namespaces --show-labels"
		}
		return "A reference names " + it + ", which does not exist", "Create " + it + ", or correct the reference"
	case cause.ReferenceNotReady:
		return "A reference waits for " + it, "See what that one waits for: " + command("monoplane why", f.About)
	case ReferenceCycle:
		return "References lead in a circle, back to " + it, "Replace one of the references with a value: " + edit
	case cause.ProviderError:
		return "The provider reports an error for " + it, "Correct spec.forProvider, or the external system, as the message says; the provider keeps trying. Its events: " + kubectl("describe", f.About)
	case cause.ExternalResourceMissing:
		return it + " may only observe, and finds nothing", "Correct the annotation " + crossplane.AnnotationExternalName + " or, only if the resource exists nowhere, add Create to spec.managementPolicies: " + edit
	case cause.ReplacementNeedsConsent:
		return "The change would destroy what " + it + " manages, and needs consent",
			"Undo the change or, to lose what it holds: " + kubectl("annotate", f.About) + " " + resource.AnnotationReplace + "=" + resource.ReplaceAllow
	case cause.ApprovalPending:
		return "A change waits for approval: " + it, "Ask an approver to review it with 'monoplane approvals', and to run 'monoplane approve'"
	case cause.ApprovalRejected:
		return "A change was rejected: " + it, "Undo the change, or make another; 'monoplane approvals' shows who rejected it"
	case cause.HeldByUsage:
		return it + " holds up the deletion", "If the protection is no longer needed: " + kubectl("delete", f.About)
	case cause.HeldByFinalizer:
		return "Another controller's finalizer holds up the deletion of " + it, "Get that controller running or, if it is gone for good, remove its entry from metadata.finalizers: " + edit
	case cause.HeldByDependent:
		if f.About == f.Path[len(f.Path)-1] {
			return it + " is still in use", "Delete what uses it; the deletion then goes on by itself"
		}
		return it + " still refers to what is being deleted", "Remove its reference, or delete it first. " + destroy(f.About)
	case PackageUnhealthy:
		return it + " is not healthy", "Correct the package's address, version or pull Secrets, as the message says: " + edit
	case PackageInactive:
		return it + " waits to be activated", "Activate it: " + kubectl("patch", f.About) + ` --type merge -p '{"spec":{"desiredState":"Active"}}'`
	case DefinitionInvalid:
		return it + " is not valid", "Correct it as the message says: " + edit
	case cause.Unsettled:
		return it + " or its children change without end", "Look for a value that differs each time that 'monoplane render' runs the Composition, or for two writers that undo each other: " + writers(f.About)
	case cause.Contested:
		return "Another writer fights over " + it, "Stop that writer, or take what it sets out of the Composition; to see who sets what: " + writers(f.About)
	case cause.ComposesItself:
		return it + " composes itself", "Compose another kind, or end the nesting by a field of the spec: " + edit
	case cause.NestingLimit:
		return "Too many composite resources are nested in " + it, "Nest less, or split it into several; to see the tree: " + command("monoplane trace", f.About)
	case NotReconciled:
		return "No controller has answered " + it + " yet", "Wait a moment; if this lasts, check that its provider is installed and runs: kubectl get providers"
	case NotReady:
		return it + " is not ready yet", "Wait, and follow it with: " + command("monoplane trace --watch", f.About)
	case Deleting:
		return it + " is being deleted", "Wait, and follow it with: " + command("monoplane trace --watch", f.About)
	}
	return it + " is failing", "Do as the message says. Its events: " + kubectl("describe", f.About)
}

// destroy gives the command that deletes something in use, with its price.
func destroy(object cause.Object) string {
	return "That can destroy what it manages, data included: " + kubectl("delete", object)
}

func writers(object cause.Object) string {
	return kubectl("get", object) + " -o yaml --show-managed-fields"
}

func createSecret(secret cause.Object) string {
	// kubectl would take a name that begins with a dash for a flag.
	if validation.IsDNS1123Subdomain(secret.Name) != nil {
		return "Correct the reference, since no Secret can have that name"
	}
	return "Add the key that it lacks, or create it: kubectl create secret generic " + secret.Name + inNamespace(secret) + " --from-file=KEY=FILE"
}

func kubectl(verb string, object cause.Object) string { return command("kubectl "+verb, object) }

func command(start string, object cause.Object) string {
	return start + " " + shellword.Quote(qualified(object)+"/"+object.Name) + inNamespace(object)
}

// qualified starts a word, which must not pass for a flag: a reference may name any kind.
func qualified(object cause.Object) string {
	return strings.TrimLeft(strings.ToLower(object.GroupVersionKind().GroupKind().String()), "-")
}

func inNamespace(object cause.Object) string {
	if object.Namespace == "" {
		return ""
	}
	return " -n " + shellword.Quote(object.Namespace)
}
