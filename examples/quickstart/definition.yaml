# The API that the platform team offers: a Website, with a title and a greeting.
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata:
  name: xwebsites.quickstart.example.org
spec:
  group: quickstart.example.org
  names: {kind: XWebsite, plural: xwebsites}
  claimNames: {kind: Website, plural: websites}
  versions:
    - name: v1alpha1
      served: true
      referenceable: true
      additionalPrinterColumns:
        - {name: PAGE, type: string, jsonPath: .status.page}
      schema:
        openAPIV3Schema:
          description: A small website, kept as files on the plane's own disk.
          type: object
          properties:
            spec:
              type: object
              required: [greeting]
              properties:
                greeting:
                  description: What the front page says.
                  type: string
                  # It goes into HTML as it is.
                  pattern: '^[^<>&]*$'
                theme:
                  description: The colours of the page.
                  type: string
                  enum: [light, dark]
                  default: light
            status:
              type: object
              properties:
                page:
                  description: Where the front page is, below the local root.
                  type: string
