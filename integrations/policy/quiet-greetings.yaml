apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: quiet-greetings
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [quickstart.example.org], apiVersions: ["*"], resources: [websites], operations: [CREATE, UPDATE]}
  # The plane must stay able to bind and to delete a claim that is older than the policy.
  matchConditions:
    - name: greeting-changes
      expression: oldObject == null || object.spec.greeting != oldObject.spec.greeting
  validations:
    - expression: "!object.spec.greeting.contains('!')"
      message: a greeting must not shout
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: quiet-greetings
spec:
  policyName: quiet-greetings
  validationActions: [Deny]
