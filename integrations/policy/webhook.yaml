apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: policies
webhooks:
  - name: policies.example.org
    admissionReviewVersions: [v1]
    sideEffects: None
    # Add a caBundle if the system does not trust the server's certificate.
    clientConfig: {url: "https://policies.example.org/v1/admit"}
    rules:
      - {apiGroups: [quickstart.example.org], apiVersions: ["*"], resources: [websites], operations: [CREATE, UPDATE]}
    # The plane goes on with its work while the server is away.
    matchConditions:
      - name: not-the-plane
        expression: request.userInfo.username != 'system:monoplane'
