# The right answer to each case that is marked upstream_fault: by function and case, the fields of the recorded
# response that have to be different.
function-auto-ready:
  deployment-scaled-to-zero:
    desired.resources.zero.ready: READY_TRUE
function-go-templating:
  extra-resources-labels-in-namespace:
    requirements.resources.m.namespace: yard
function-patch-and-transform:
  math-clamp-fraction:
    desired.resources.a.resource.spec: {max: 10, min: 0}
  string-format-integer-verb:
    desired.resources.a.resource.spec.v: "900"
  string-join-long-separator:
    desired.resources.a.resource.spec.v: "a, b"
  readiness-match-integer:
    desired.resources.equal.ready: READY_TRUE
    results: []
